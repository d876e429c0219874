#pragma once

#include <vector>

#include "core/scheduler/framework/by_node_rules.h"
#include "core/scheduler/framework/cluster_state.h"

namespace allot {

/// The nodes whose pods a topology spread constraint counts, and the domains of those nodes.
struct EligibleDomains {
  TopologyPtr topology;      ///< The constraint's own, in which every other node lacks the label.
  std::vector<int> domains;  ///< Those that have such a node.
};

class EligibleDomainsIndex {
 public:
  explicit EligibleDomainsIndex(const ClusterState& cluster) : cluster_(cluster) {}

  /// A node counts if it has the labels of all of `needed`, and passes the constraint's `nodeAffinityPolicy` and
  /// `nodeTaintsPolicy`.
  std::shared_ptr<const EligibleDomains> of(const ConstraintsPtr& constraints, const TopologySpreadConstraint& spread,
                                            const std::vector<const Topology*>& needed);
  /// Call it when a node joins or leaves.
  void clear() { kept_.clear(); }

 private:
  struct Key {
    const Topology* topology;
    std::vector<const Topology*> needed;
    bool honorsNodeAffinity, honorsNodeTaints;
    bool operator==(const Key&) const = default;
  };

  EligibleDomains find(const Constraints& constraints, const Key& key) const;

  const ClusterState& cluster_;
  ByNodeRules<std::shared_ptr<const EligibleDomains>, Key> kept_;
};

bool hasAllLabels(const std::vector<const Topology*>& topologies, NodeId node);

}  // namespace allot
