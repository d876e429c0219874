#pragma once

#include <mutex>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/store/sqlite/database.h"
#include "core/model/kinds/registration.h"
#include "shared/kube/client.h"

namespace allot {

/// Registers and unregisters extended resources: as ExtendedResource objects, or in the database where the cluster
/// lacks that CRD. Thread-safe.
class Registry {
 public:
  struct Options {
    bool force = false;
    bool dryRun = false;
  };
  struct Outcome {
    std::string resource;
    Snapshot after;
    Notices warnings;
  };

  /// `cluster` may be null. Without `persistent`, the database ends with the process, and so can keep nothing.
  Registry(Caches& caches, history::Database& db, std::shared_ptr<kube::Cluster> cluster, bool persistent)
      : caches_(caches), db_(db), cluster_(std::move(cluster)), persistent_(persistent) {}

  /// Without a name it replaces the resource's one registration. Unless forced, both throw Fault::Conflict with
  /// the reason "below-requests" where a node would be left with less than its pods request.
  Outcome add(Registration registration, Options options);
  /// `what` is a resource, or the name of one registration. Removing what isn't there is no failure.
  Outcome remove(const std::string& what, Options options);

 private:
  /// False where the cluster has no such kind.
  bool applyToCluster(const Registration& registration);
  void store(Registration registration);

  Caches& caches_;
  history::Database& db_;
  std::shared_ptr<kube::Cluster> cluster_;
  bool persistent_;
  std::mutex mutex_;
};

}  // namespace allot
