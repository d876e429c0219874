#pragma once

#include <vector>

#include "aggregator/store/sqlite/database.h"
#include "core/model/reason.h"
#include "shared/base/text.h"

namespace allot::history {

/// What the controller did with a pod, and why. Names that don't apply are empty.
struct PodDecision {
  Time time;
  std::string action;  ///< placed, waiting, held, lifted or replaced
  std::string ns, pod, podUid, policy, subset, node, message;
  Reasons reasons;
  std::optional<Time> created;  ///< When the pod was created.

  bool operator==(const PodDecision&) const = default;
};

/// A pod has one decision of each action; a second try replaces the first.
void saveDecision(Database& db, const PodDecision& decision);
void forgetDecision(Database& db, const PodDecision& decision);

/// Empty text matches all.
struct DecisionFilter {
  std::string ns, pod, policy;
  Time from = Time::min(), until = Time::max();
};
/// The newest `limit`, oldest first.
std::vector<PodDecision> readDecisions(Database& db, const DecisionFilter& filter, int64_t limit);

}  // namespace allot::history
