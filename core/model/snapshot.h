#pragma once

#include <mutex>
#include <span>

#include "core/model/observation.h"
#include "core/model/rules.h"

namespace allot {

enum class Origin { Hosts, Files, Cluster };

/// The pods of one node, finished ones too. Snapshots share it for as long as they stay the same.
class NodePods {
 public:
  /// What the unfinished ones ask for.
  struct Sums {
    int64_t pods = 0;
    Amounts requests, limits;
    int64_t cpuUnbounded = 0, memoryUnbounded = 0;
  };

  /// `pods` are in order of namespace/name.
  explicit NodePods(std::vector<PodPtr> pods);

  const std::vector<PodPtr>& owned() const { return owned_; }
  const std::vector<const Pod*>& pods() const { return pods_; }
  const Sums& sums() const;

 private:
  std::vector<PodPtr> owned_;
  std::vector<const Pod*> pods_;
  mutable std::once_flag summed_;
  mutable Sums sums_;
};
using NodePodsPtr = std::shared_ptr<const NodePods>;

/// The nodes and pods of one moment.
struct Inventory {
  ByName<NodePtr> nodes;
  std::vector<PodPtr> pods;  ///< In order of namespace/name.
  ByName<NodePodsPtr> podsOn;
  std::vector<const Pod*> volcanoes;  ///< The pods of Volcano's schedulers and controllers.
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

ByName<NodePodsPtr> groupByNode(const std::vector<PodPtr>& pods);
Inventory makeInventory(ByName<NodePtr> nodes, std::vector<PodPtr> pods);

}  // namespace allot
