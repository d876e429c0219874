#include "aggregator/snapshot/snapshot.h"

namespace allot {

const Node* Snapshot::node(std::string_view name) const {
  const NodePtr* found = lookup(inventory->nodes, name);
  return found == nullptr ? nullptr : found->get();
}

std::span<const PodPtr> Snapshot::podsIn(std::string_view ns) const {
  const auto from = [&](char separator) {
    return std::ranges::lower_bound(inventory->pods, std::string(ns) + separator, {},
                                    [](const PodPtr& pod) { return pod->key(); });
  };
  return {from('/'), from('/' + 1)};
}

const Pod* Snapshot::pod(std::string_view ns, std::string_view name) const {
  const auto pods = podsIn(ns);
  const auto found =
      std::partition_point(pods.begin(), pods.end(), [&](const PodPtr& pod) { return pod->name < name; });
  return found != pods.end() && (*found)->name == name ? found->get() : nullptr;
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
    if (pod->constraints->volcano && !pod->finished()) inventory.volcanoes.push_back(pod.get());
  }
  return inventory;
}

}  // namespace allot
