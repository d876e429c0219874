#pragma once

#include "core/scaling/due.h"
#include "shared/kube/client.h"

namespace allot {

/// A schedule's status in the cluster, which is the one record of what has fired that all replicas share.
class StoredStatus {
 public:
  StoredStatus() = default;
  /// `status` is the JSON that the watch has shown.
  explicit StoredStatus(std::string status) : known_(std::move(status)) {}

  /// Reads it past the watch, which may lag, and takes over into `followed` what another replica has done.
  void refresh(kube::Client& client, TrackedSchedule& followed);
  /// Writes `followed`'s progress by compare-and-swap, so that it never undoes another replica's.
  void save(kube::Client& client, TrackedSchedule& followed);

 private:
  std::string known_ = "null";
};

}  // namespace allot
