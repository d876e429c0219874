#pragma once

#include "cli/session/options.h"
#include "core/model/notice.h"
#include "shared/kube/client.h"

namespace allot::api {
struct Service;
}

namespace allot::cli {

/// Runs the aggregator's routes in this process, on files or on a cluster that it lists.
class InProcess {
 public:
  /// Without `cluster`, it reads the files of `options`, which must outlive it.
  InProcess(const Options& options, std::shared_ptr<kube::Cluster> cluster);
  ~InProcess();

  /// As Source::send. It throws `Cancelled` when --timeout has passed.
  std::string answer(const http::Request& request, const std::string& onlyNamespace);

 private:
  void load(std::string_view target, const std::string& onlyNamespace,
            const std::function<void(std::string_view)>& progress);
  /// What the files lack, such that an object that is not found may exist all the same.
  Notices gapsInFiles() const;

  const Options& options_;
  const std::shared_ptr<kube::Cluster> cluster_;
  std::unique_ptr<api::Service> service_;
};

/// Whether the request leads to a route that changes nothing.
bool isReadOnly(const http::Request& request);

}  // namespace allot::cli
