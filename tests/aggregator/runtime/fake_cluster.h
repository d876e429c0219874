#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aggregator/runtime/cluster_client.h"
#include "core/model/snapshot.h"

namespace allot::test {

/// An API server in memory. It keeps objects by their path, and knows resource versions, both kinds of patch, the
/// `status` and `scale` subresources, and the replay of an object's changes. For one thread.
class FakeCluster : public runtime::ClusterClient {
 public:
  using Intercept = std::function<std::optional<http::Response>(const http::Request&)>;

  FakeCluster();
  ~FakeCluster() override;

  /// Sees each request first. If it returns a response, the request has no effect.
  Intercept intercept;
  /// Runs after each write through `send`. If it throws an Error, the write is made but its answer is lost.
  std::function<void(const http::Request&)> afterWrite;
  bool rbacAllows = true;        ///< The answer to a SelfSubjectAccessReview.
  bool hasOldCrds = false;       ///< Whether `status.inFlight` is pruned, as under the CRD of 0.1.0.
  bool remembersHistory = true;  ///< Whether a watch can start from an old version.
  bool watchLags = false;        ///< While this is set, `snapshot` shows no change.

  http::Response send(const http::Request& request, Duration timeout) override;

  // These are somebody else's changes. An object gets its name, namespace and UID from its path.
  void put(const std::string& path, const std::string& yaml);
  void merge(const std::string& path, const std::string& yaml);
  void remove(const std::string& path);

  /// The string at a JSON Pointer, or any other value as JSON. Empty where there is none.
  std::string field(const std::string& path, const std::string& pointer) const;
  /// The reason of each Event, in order of creation.
  std::vector<std::string> eventReasons() const;
  /// How many requests have had this method, and `part` in their target.
  int count(const std::string& method, const std::string& part) const;

  /// What the watches show.
  Snapshot snapshot();
  void setHealth(std::string_view kind, Health::State state);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A Kubernetes Status. Its message says nothing, so that no code can depend on it. `details` is JSON.
http::Response failure(int code, const std::string& details = "{}");
/// Fails each request that has this method, and `part` in its target.
FakeCluster::Intercept failing(const std::string& method, const std::string& part, const http::Response& response);

}  // namespace allot::test
