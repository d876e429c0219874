#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/placement/policy_scheduler.h"

namespace allot {

/// What the placement controller should do next. The pods are the snapshot's.
struct PlacementActions {
  /// Lifts a pod's scheduling gate.
  struct Release {
    const Pod* pod;
    Decision decision;            ///< If it has no policy, nothing but the gate changes.
    std::string node;             ///< Where the pod is expected to land. Empty where it will wait for a node.
    ConstraintsPtr constraints;   ///< The pod's own, with those of its subset.
    std::optional<int64_t> cost;  ///< The deletion cost to give it.
  };
  std::vector<Release> releases;
  std::vector<std::pair<const Pod*, Decision>> held;  ///< These stay gated, because no subset may take them yet.
  std::vector<std::pair<const Pod*, int64_t>> costs;  ///< Deletion costs to correct.
  /// Unschedulable pods to delete, because their replacements would do better in another subset.
  std::vector<std::pair<const Pod*, Decision>> replacements;
  std::set<std::string> passedOver;  ///< As `PolicyScheduler::passedOver`.
};

/// It releases at most `maxReleases` pods, oldest first. `passedOver` is as for PolicyScheduler.
/// It does nothing while the list of policies is incomplete, since a pod whose policy is missing would be released to
/// any node. It deletes no pod while any kind that the scheduler reads is incomplete.
PlacementActions placementActionsFor(const Snapshot& snapshot, std::set<std::string> passedOver, size_t maxReleases);

/// Whether the webhook must leave the pod alone. `ownNamespace` is the aggregator's.
bool isExempt(const Pod& pod, std::string_view ownNamespace);

}  // namespace allot
