#pragma once

#include "core/model/notice.h"
#include "shared/json/writer.h"
#include "shared/kube/client.h"

namespace allot::cli {

struct CleanupOptions {
  bool keepResources = false;
  bool force = false;  ///< Also remove a resource that pods request.
  bool dryRun = false;
};

/// Something of Allot's that was found in a cluster.
struct Trace {
  std::string kind;    ///< webhook, gate, resize or resource.
  std::string object;  ///< Such as Node/node-a.
  std::string name;
  std::string problem;  ///< Why it stays. Empty where it is gone, or in a dry run would go.
};
void write(json::Writer& out, const Trace& trace);

/// Takes out of a cluster what would outlast Allot: the webhook, scheduling gates, resizes and extended resources.
/// The users' own objects stay. One failure doesn't stop the rest.
std::vector<Trace> cleanUp(const std::shared_ptr<kube::Cluster>& cluster, const CleanupOptions& options,
                           Notices& notices);

}  // namespace allot::cli
