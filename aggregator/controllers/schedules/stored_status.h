#pragma once

#include <optional>
#include <string>

#include "aggregator/controllers/schedules/schedule_status.h"
#include "aggregator/runtime/controller.h"
#include "core/scaling/due.h"

namespace allot {

/// A schedule's status in the cluster. It is the one record of what has fired that all replicas share, so it is only
/// ever written by compare-and-swap.
class StoredStatus {
 public:
  /// `watched` is the JSON that the watch has shown.
  explicit StoredStatus(std::string watched);

  /// The firing that has begun to change its target and is not concluded. It is written with the status.
  std::optional<FiringIntent> inFlight;

  /// Reads the object past the watch, which may lag, and takes over into `tracked` what another replica has done.
  /// Throws where it can't be read.
  void refresh(const runtime::Apply& apply, TrackedSchedule& tracked);
  /// Writes the status, unless somebody else has changed it. That gives the outcome Conflict.
  runtime::Result tryWrite(const runtime::Apply& apply, const TrackedSchedule& tracked);
  /// Writes the status, merged with what another replica may have written. Throws where that fails.
  void save(const runtime::Apply& apply, TrackedSchedule& tracked);

 private:
  void adoptStoredIntent();
  runtime::Result compareAndSwap(const runtime::Apply& apply, const TrackedSchedule& tracked);

  std::string stored_;  ///< As JSON, what we believe that the API server has.
  IntentPlace intentPlace_ = IntentPlace::OwnField;
};

}  // namespace allot
