#include "core/model/snapshot.h"

#include <unordered_map>

namespace allot {

NodePods::NodePods(std::vector<PodPtr> pods) : owned_(std::move(pods)) {
  pods_.reserve(owned_.size());
  for (const PodPtr& pod : owned_) pods_.push_back(pod.get());
}

const NodePods::Sums& NodePods::sums() const {
  std::call_once(summed_, [this] {
    for (const Pod* pod : pods_) {
      if (pod->finished()) continue;
      ++sums_.pods;
      for (const auto& [name, amount] : pod->effective->requests) sums_.requests[name] += amount;
      for (const auto& [name, amount] : pod->effective->limits) sums_.limits[name] += amount;
      for (const Container& container : pod->effective->containers) {
        if (container.role == Role::Init) continue;
        sums_.cpuUnbounded += isUnbounded(*pod->effective, container, kCpu) ? 1 : 0;
        sums_.memoryUnbounded += isUnbounded(*pod->effective, container, kMemory) ? 1 : 0;
      }
    }
  });
  return sums_;
}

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
  return pods == nullptr ? kNone : (*pods)->pods();
}

const Observation* Snapshot::freshObservation(std::string_view node) const {
  const auto* found = lookup(observations, node);
  return found == nullptr || (*found)->staleAt(time) ? nullptr : found->get();
}

const PodCgroups* Snapshot::cgroupsOf(const Pod& pod) const {
  const Observation* observation = freshObservation(pod.node);
  return observation == nullptr ? nullptr : lookup(observation->pods(), pod.cgroupUid);
}

ByName<NodePodsPtr> groupByNode(const std::vector<PodPtr>& pods) {
  std::unordered_map<std::string_view, std::vector<PodPtr>> byNode;
  for (const PodPtr& pod : pods) {
    if (!pod->node.empty()) byNode[pod->node].push_back(pod);
  }
  ByName<NodePodsPtr> residents;
  for (auto& [node, own] : byNode) residents.emplace(node, std::make_shared<NodePods>(std::move(own)));
  return residents;
}

Inventory makeInventory(ByName<NodePtr> nodes, std::vector<PodPtr> pods) {
  Inventory inventory{std::move(nodes), std::move(pods)};
  inventory.podsOn = groupByNode(inventory.pods);
  for (const PodPtr& pod : inventory.pods) {
    if (pod->constraints->volcano && !pod->finished()) inventory.volcanoes.push_back(pod.get());
  }
  return inventory;
}

}  // namespace allot
