#include "core/scheduler/framework/pod_tally.h"

#include <algorithm>

namespace allot {

const DomainTally& PodTally::in(const TopologyPtr& topology) const {
  const auto known = std::ranges::find(byDomain_, topology, &DomainTally::topology);
  if (known != byDomain_.end()) return *known;

  std::erase_if(byDomain_, [](const DomainTally& old) { return old.topology().use_count() == 1; });
  DomainTally& tally = byDomain_.emplace_back(topology);
  const auto hasPods = [](int pods) { return pods != 0; };
  for (auto at = byNode_.begin(); (at = std::find_if(at, byNode_.end(), hasPods)) != byNode_.end(); ++at) {
    tally.add(at - byNode_.begin(), *at);
  }
  return tally;
}

void PodTally::add(NodeId node, int change) {
  byNode_[node] += change;
  for (DomainTally& tally : byDomain_) tally.add(node, change);
}

void PodTally::nodeAdded(NodeId node) {
  setEntry(byNode_, node, 0);
  byDomain_.clear();
}

}  // namespace allot
