#pragma once

#include <optional>
#include <string>

#include "aggregator/controllers/schedules/firing_intent.h"
#include "core/scaling/due.h"

namespace allot {

/// Where in a schedule's status the intent of a firing is kept.
enum class IntentPlace {
  /// The field `inFlight`.
  OwnField,
  /// The CRD of 0.1.0 lacks that field, so the API server drops it, and Helm never upgrades a CRD. There the intent is
  /// the `message` of a last entry in `jobs`, as JSON. That entry has no name, which no real job can lack, and 0.1.0
  /// ignores it.
  JobList,
};

struct StoredIntent {
  FiringIntent intent;
  IntentPlace place;
};

/// A CronHorizontalPodAutoscaler's `status` as JSON, with its keys in the order in which the API server gives them
/// back.
std::string statusOf(const TrackedSchedule& tracked, const std::optional<StoredIntent>& inFlight = std::nullopt);

/// The intent that a status holds. One that is damaged counts as none.
std::optional<StoredIntent> intentInStatus(const std::string& status);

/// The merge patch that says why a schedule's spec can't be used.
std::string encodeErrorPatch(const std::string& why);

}  // namespace allot
