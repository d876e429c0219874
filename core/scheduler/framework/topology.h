#pragma once

#include <memory>
#include <vector>

#include "shared/base/text.h"

namespace allot {

/// How the values of one node label divide the nodes into topology domains.
struct Topology {
  static constexpr int kNoLabel = -1;
  std::vector<int> domainOf;   ///< By node.
  ByName<int> domains;         ///< The number of each value of the label.
  size_t domainLimit = 0;      ///< Every domain's number is below this.
  bool coversAllNodes = true;  ///< If it is true, no node lacks the label.
};
using TopologyPtr = std::shared_ptr<const Topology>;

/// How many of some pods are in each domain of a topology.
class DomainTally {
 public:
  explicit DomainTally(TopologyPtr topology) : topology_(std::move(topology)), byDomain_(topology_->domainLimit) {}

  const TopologyPtr& topology() const { return topology_; }
  const std::vector<int>& byDomain() const { return byDomain_; }
  /// How many domains hold a pod.
  size_t occupied() const { return occupied_; }
  /// The pods in the node's domain. A node without the label has none.
  int around(size_t node) const {
    const int domain = topology_->domainOf[node];
    return domain == Topology::kNoLabel ? 0 : byDomain_[domain];
  }

  void add(size_t node, int change) {
    const int domain = topology_->domainOf[node];
    if (domain == Topology::kNoLabel) return;
    if (byDomain_[domain] == 0) ++occupied_;
    byDomain_[domain] += change;
    if (byDomain_[domain] == 0) --occupied_;
  }

 private:
  TopologyPtr topology_;
  std::vector<int> byDomain_;
  size_t occupied_ = 0;
};

}  // namespace allot
