#pragma once

#include <span>

#include "aggregator/snapshot/observation.h"
#include "aggregator/snapshot/rules.h"

namespace allot {

enum class Origin { Hosts, Files, Cluster };

/// The nodes and pods of one moment.
struct Inventory {
  ByName<NodePtr> nodes;
  std::vector<PodPtr> pods;                ///< In order of namespace/name.
  ByName<std::vector<const Pod*>> podsOn;  ///< By node, finished ones too.
  std::vector<const Pod*> volcanoes;       ///< The pods of Volcano's schedulers and controllers.
};

/// All that is known at `time`. It never changes, and a copy shares its large parts.
struct Snapshot {
  Time time;
  Origin origin = Origin::Hosts;
  bool current = true;  ///< False while the API server can't be reached.
  std::shared_ptr<const Inventory> inventory = std::make_shared<Inventory>();
  ByName<std::shared_ptr<const Observation>> observations;
  std::shared_ptr<const ClusterMetrics> metrics = std::make_shared<ClusterMetrics>();
  std::shared_ptr<const Rules> rules = std::make_shared<Rules>();
  std::vector<Registration> registrations;  ///< Oldest first.
  /// Whether the cluster's ExtendedResource objects have been listed, so that one's absence means something.
  bool registrationsListed = false;
  std::vector<std::string> warnings;
  std::string timeZone;         ///< For schedules that name none. Empty for UTC.
  bool nodesAutoscale = false;  ///< The operator says so, where no autoscaler can be seen.

  const Node* node(std::string_view name) const;
  const Pod* pod(std::string_view ns, std::string_view name) const;
  std::span<const PodPtr> podsIn(std::string_view ns) const;
  const std::vector<const Pod*>& podsOn(std::string_view node) const;
  /// Null where the node has no agent, or a silent one.
  const Observation* freshObservation(std::string_view node) const;
  const PodCgroups* cgroupsOf(const Pod& pod) const;
};

Inventory makeInventory(ByName<NodePtr> nodes, std::vector<PodPtr> pods);

}  // namespace allot
