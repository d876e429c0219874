#pragma once

#include <mutex>
#include <span>

#include "core/model/index.h"
#include "core/model/node.h"
#include "core/model/observation.h"

namespace allot {

/// Where the nodes and pods come from. With `Hosts` there are none, and only agents report.
enum class Origin { Hosts, Files, Cluster };

/// The pods of one node, finished ones too. Snapshots share it for as long as they stay the same.
class NodePods {
 public:
  /// What the unfinished pods ask for together.
  struct Sums {
    int64_t pods = 0;
    Amounts requests;
    Amounts limits;
    int64_t cpuUnbounded = 0;  ///< Containers without a limit.
    int64_t memoryUnbounded = 0;
  };

  /// `pods` are in order of NAMESPACE/NAME.
  explicit NodePods(std::vector<PodPtr> pods);
  const std::vector<PodPtr>& owned() const { return owned_; }
  const std::vector<const Pod*>& pods() const { return pods_; }
  /// Added up at the first call. Thread-safe.
  const Sums& sums() const;

 private:
  std::vector<PodPtr> owned_;
  std::vector<const Pod*> pods_;
  mutable std::once_flag summed_;
  mutable Sums sums_;
};
using NodePodsPtr = std::shared_ptr<const NodePods>;

struct PodIndex {
  std::vector<PodPtr> all;  ///< In order of NAMESPACE/NAME.
  ByName<NodePodsPtr> byNode;
  std::vector<PodPtr> volcano;  ///< The unfinished pods of Volcano's schedulers and controllers.
};

/// `pods` are in order of NAMESPACE/NAME.
ByName<NodePodsPtr> groupByNode(const std::vector<PodPtr>& pods);

/// All that is known at `time`. Its parts never change, and copies share them, so a copy is cheap. Two snapshots whose
/// pointers to a part are equal have the same objects there.
///
/// No question is answered before nodes and pods have been listed, so those two are read directly, and `current` says
/// whether they have since fallen behind. Every other kind may be missing at any time, and is read through `all`.
struct Snapshot {
  Time time;
  Origin origin = Origin::Hosts;
  std::shared_ptr<const ByName<NodePtr>> nodeIndex = std::make_shared<ByName<NodePtr>>();
  std::shared_ptr<const PodIndex> podIndex = std::make_shared<PodIndex>();
  Health nodeHealth;
  Health podHealth;
  std::shared_ptr<const ByName<KindSnapshotPtr>> kinds = std::make_shared<ByName<KindSnapshotPtr>>();
  ByName<std::shared_ptr<const Observation>> observations;
  std::shared_ptr<const ClusterMetrics> metrics = std::make_shared<ClusterMetrics>();
  Notices notices;
  std::string timeZone;         ///< For schedules that name none. Empty for UTC.
  bool nodesAutoscale = false;  ///< The operator says so, where no autoscaler can be seen.

  /// False while nodes or pods can't be watched.
  bool current() const { return nodeHealth.complete() && podHealth.complete(); }

  template <class Kind>
  Known<Kind> all() const {
    return Known<Kind>(kindNamed(Kind::kKind));
  }
  /// For code that treats every kind alike. A kind that no source gives is empty.
  const KindSnapshot& kindNamed(std::string_view kind) const;

  const ByName<NodePtr>& nodes() const { return *nodeIndex; }
  const Node* node(std::string_view name) const;

  const std::vector<PodPtr>& pods() const { return podIndex->all; }
  const Pod* pod(std::string_view ns, std::string_view name) const;
  std::span<const PodPtr> podsIn(std::string_view ns) const;
  const std::vector<const Pod*>& podsOn(std::string_view node) const;

  /// Null where the node has no agent, or a silent one.
  const Observation* freshObservation(std::string_view node) const;
  const PodCgroups* cgroupsOf(const Pod& pod) const;

  // These change this copy alone, as for a what-if.
  void setNodes(ByName<NodePtr> nodes);
  /// `pods` are in order of NAMESPACE/NAME.
  void setPods(std::vector<PodPtr> pods);
  /// Adds each object, in place of any that has its kind and name.
  void putObjects(const std::vector<ObjectPtr>& objects);
};

}  // namespace allot
