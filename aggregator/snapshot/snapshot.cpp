#include "aggregator/snapshot/snapshot.h"

namespace allot {

const Node* Snapshot::node(std::string_view name) const {
  const NodePtr* found = lookup(inventory->nodes, name);
  return found == nullptr ? nullptr : found->get();
}

const std::vector<const Pod*>& Snapshot::podsOn(std::string_view node) const {
  static const std::vector<const Pod*> kNone;
  const auto* pods = lookup(inventory->podsOn, node);
  return pods == nullptr ? kNone : *pods;
}

const Observation* Snapshot::freshObservation(std::string_view node) const {
  const auto* found = lookup(observations, node);
  return found == nullptr || (*found)->staleAt(time) ? nullptr : found->get();
}

const PodCgroups* Snapshot::cgroupsOf(const Pod& pod) const {
  const Observation* observation = freshObservation(pod.node);
  return observation == nullptr ? nullptr : lookup(observation->pods(), pod.cgroupUid);
}

Inventory makeInventory(ByName<NodePtr> nodes, std::vector<PodPtr> pods) {
  Inventory inventory{std::move(nodes), std::move(pods)};
  for (const PodPtr& pod : inventory.pods) {
    if (!pod->node.empty()) inventory.podsOn[pod->node].push_back(pod.get());
  }
  return inventory;
}

}  // namespace allot
