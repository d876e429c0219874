#include "core/scheduler/nominations.h"

#include <algorithm>

namespace allot {

Nominations::Nominations(const Snapshot& snapshot, const ClusterState& cluster) : byNode_(cluster.idLimit()) {
  for (const PodPtr& pod : snapshot.pods()) {
    if (!pod->node.empty() || pod->scheduling.nominatedNode.empty() || !pod->active()) continue;
    if (const std::optional<NodeId> node = cluster.find(pod->scheduling.nominatedNode)) add({pod.get(), *node});
  }
}

std::optional<NodeId> Nominations::nodeOf(const Pod& pod) const {
  const Nomination* nomination = lookup(byPod_, keyOf(pod));
  if (nomination == nullptr) return std::nullopt;
  return nomination->node;
}

std::vector<const Pod*> Nominations::aheadOf(const PodToPlace& pod, NodeId node) const {
  std::vector<const Pod*> ahead;
  if (pod.bypassesScheduler()) return ahead;
  for (const Pod* nominee : on(node)) {
    if (nominee->priority >= pod.pod.priority && keyOf(*nominee) != keyOf(pod.pod)) ahead.push_back(nominee);
  }
  return ahead;
}

void Nominations::add(Nomination nomination) {
  const Key key = keyOf(*nomination.pod);
  byPod_.emplace(key, nomination);
  std::vector<const Pod*>& nominees = byNode_[nomination.node];
  const auto comesBefore = [&](const Pod* nominee) { return keyOf(*nominee) < key; };
  nominees.insert(std::partition_point(nominees.begin(), nominees.end(), comesBefore), nomination.pod);
}

std::optional<Nominations::Nomination> Nominations::drop(const Pod& pod) {
  const auto found = byPod_.find(keyOf(pod));
  if (found == byPod_.end()) return std::nullopt;
  const Nomination nomination = found->second;
  byPod_.erase(found);
  std::erase(byNode_[nomination.node], nomination.pod);
  return nomination;
}

}  // namespace allot
