#pragma once

#include "core/placement/placer.h"

namespace allot {

/// What the controller should do next. The pods are the snapshot's.
struct PlacementActions {
  struct Release {
    const Pod* pod;
    Decision decision;           ///< Without a policy, the gate is only lifted.
    std::string node;            ///< Where it is expected to land; empty where it waits.
    ConstraintsPtr constraints;  ///< Its own, with the subset's.
    std::optional<int64_t> cost;
  };
  std::vector<Release> releases;
  std::vector<std::pair<const Pod*, Decision>> held;  ///< No subset may take them yet.
  std::vector<std::pair<const Pod*, int64_t>> costs;
  /// Waiting pods whose replacement would do better in another subset.
  std::vector<std::pair<const Pod*, Decision>> replacements;
  std::set<std::string> passedOver;
};

/// At most `batch` releases, oldest first. `passedOver` is as for Placer.
PlacementActions placementActionsFor(const Snapshot& snapshot, std::set<std::string> passedOver, size_t batch);

/// Whether the webhook must leave the pod alone. `ownNamespace` is the aggregator's.
bool isExempt(const Pod& pod, std::string_view ownNamespace);

}  // namespace allot
