#include "core/scheduler/indexes/eligible_domains.h"

#include <algorithm>

namespace allot {

bool hasAllLabels(const std::vector<const Topology*>& topologies, NodeId node) {
  return std::ranges::all_of(topologies, [&](const Topology* it) { return it->domainOf[node] != Topology::kNoLabel; });
}

EligibleDomains EligibleDomainsIndex::find(const Constraints& constraints, const Key& key) const {
  Topology narrowed{.domainOf = std::vector(cluster_.idLimit(), Topology::kNoLabel),
                    .domainLimit = key.topology->domainLimit,
                    .coversAllNodes = false};
  const bool checksAffinity =
      key.honorsNodeAffinity && (!constraints.nodeSelector.empty() || !constraints.nodeAffinity.empty());
  std::vector<int> domains;
  std::vector<bool> isListed(narrowed.domainLimit);
  for (const NodeId id : cluster_.nodes()) {
    const Node& node = cluster_.node(id);
    const int domain = key.topology->domainOf[id];
    if (domain == Topology::kNoLabel || !hasAllLabels(key.needed, id)) continue;
    if (checksAffinity && !selectsNode(constraints, node.name, node.labels)) continue;
    if (key.honorsNodeTaints && !toleratesAll(constraints.tolerations, node.taints)) continue;
    narrowed.domainOf[id] = domain;
    if (!isListed[domain]) domains.push_back(domain);
    isListed[domain] = true;
  }
  return {std::make_shared<const Topology>(std::move(narrowed)), std::move(domains)};
}

std::shared_ptr<const EligibleDomains> EligibleDomainsIndex::of(const ConstraintsPtr& constraints,
                                                                const TopologySpreadConstraint& spread,
                                                                const std::vector<const Topology*>& needed) {
  const Key key{&cluster_.topology(spread.term.topologyKey), needed, spread.honorsNodeAffinity,
                spread.honorsNodeTaints};
  return kept_.get(constraints, key, [&] { return std::make_shared<const EligibleDomains>(find(*constraints, key)); });
}

}  // namespace allot
