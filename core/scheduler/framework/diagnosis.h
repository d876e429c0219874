#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/model/reason.h"
#include "core/scheduler/framework/node_set.h"
#include "shared/model/units.h"

namespace allot {

/// What a plugin says about itself.
struct PluginTraits {
  std::string_view name;  ///< As kube-scheduler names it.
  /// Its filter reads only the Node, what `haveSameNodeRules` compares, `Pod::node` and `Pod::isDaemonOrStatic`. The
  /// simulation then runs it once for all pods that share those, and no change to a node's pods can lift its obstacles.
  bool isStatic = false;
  /// kube-scheduler reports each of its reasons for a node, and not only the first.
  bool reportsEveryReason = false;
};

/// One thing that keeps a pod off a node.
struct Obstacle {
  Reason reason;
  Amount missing;  ///< Where a resource is insufficient: by how much.
  PluginTraits plugin;
  /// Whether kube-scheduler would report it. It stops at the first filter that a node fails.
  bool reported = false;
};

/// Everything that keeps one pod off each of some nodes.
class Diagnosis {
 public:
  explicit Diagnosis(NodeSet nodes) : nodes_(std::move(nodes)), firstFailure_(nodes_.size(), kNone) {}

  const NodeSet& nodes() const { return nodes_; }
  /// The obstacles of each of `nodes`, in the order of the filters. A node that fits has none.
  std::vector<std::vector<Obstacle>> obstacles() const;
  /// The reasons that kube-scheduler would report, each with its number of nodes.
  Reasons summary() const;

  // For `Candidates`. Thousands of nodes often fail for one reason, so a failure holds only its reason's number.
  using ReasonId = uint32_t;
  ReasonId addReason(const PluginTraits& plugin, Reason reason);
  /// `position` is the node's in `nodes`.
  void addFailure(size_t position, ReasonId reason, Amount missing);
  /// Every node fails for this reason.
  void rejectPod(ReasonId reason);

  /// `first` is a diagnosis of the node at `position` alone, which kube-scheduler makes before this one. If it has
  /// obstacles, they are the ones that are reported. Call it after all filters have run.
  void putFirst(size_t position, const Diagnosis& first);

 private:
  static constexpr ReasonId kNone = UINT32_MAX;
  struct KnownReason {
    Reason reason;
    PluginTraits plugin;
    ReasonId firstOfPlugin = 0;
    int64_t timesReported = 0;
  };
  struct Failure {
    uint32_t position;
    ReasonId reason;
    Amount missing;
    bool reported;
  };

  NodeSet nodes_;
  std::vector<ReasonId> firstFailure_;  ///< By position.
  std::vector<KnownReason> reasons_;
  std::vector<Failure> failures_;
  ReasonId rejection_ = kNone;
};

}  // namespace allot
