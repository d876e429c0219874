#include "core/scheduler/node_sample.h"

#include <algorithm>

namespace allot {

size_t numFeasibleNodesToFind(size_t nodes, int64_t percentage) {
  constexpr size_t kMinFeasibleNodes = 100;
  constexpr int64_t kMinPercentage = 5;
  if (nodes < kMinFeasibleNodes) return nodes;
  if (percentage == 0) percentage = std::max(50 - static_cast<int64_t>(nodes) / 125, kMinPercentage);
  return std::max(nodes * static_cast<size_t>(percentage) / 100, kMinFeasibleNodes);
}

NodeSet interleaveZones(const ClusterState& cluster, const NodeSet& nodes) {
  const Topology& zones = cluster.topology("topology.kubernetes.io/zone");
  std::vector<size_t> seenInZone(zones.domainLimit + 1);
  std::vector<std::pair<size_t, NodeId>> byTurn;
  byTurn.reserve(nodes.size());
  for (const NodeId node : nodes) byTurn.emplace_back(seenInZone[zones.domainOf[node] - Topology::kNoLabel]++, node);
  std::ranges::stable_sort(byTurn, {}, &std::pair<size_t, NodeId>::first);

  NodeSet interleaved;
  interleaved.reserve(nodes.size());
  for (const auto& entry : byTurn) interleaved.push_back(entry.second);
  return interleaved;
}

}  // namespace allot
