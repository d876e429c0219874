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

const KindSnapshot& Snapshot::kindNamed(std::string_view kind) const {
  static const KindSnapshot kNotGiven;
  const KindSnapshotPtr* found = lookup(*kinds, kind);
  return found == nullptr ? kNotGiven : **found;
}

const Node* Snapshot::node(std::string_view name) const {
  const NodePtr* found = lookup(nodes(), name);
  return found == nullptr ? nullptr : found->get();
}

std::span<const PodPtr> Snapshot::podsIn(std::string_view ns) const {
  const auto namespaceOf = [](const PodPtr& pod) { return std::string_view(pod->ns); };
  const auto first = std::ranges::lower_bound(pods(), ns, namespaceBefore, namespaceOf);
  return {first, std::ranges::upper_bound(first, pods().end(), ns, namespaceBefore, namespaceOf)};
}

const Pod* Snapshot::pod(std::string_view ns, std::string_view name) const {
  const auto pods = podsIn(ns);
  const auto found =
      std::partition_point(pods.begin(), pods.end(), [&](const PodPtr& pod) { return pod->name < name; });
  return found != pods.end() && (*found)->name == name ? found->get() : nullptr;
}

const std::vector<const Pod*>& Snapshot::podsOn(std::string_view node) const {
  static const std::vector<const Pod*> kNone;
  const auto* pods = lookup(podIndex->byNode, node);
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

void Snapshot::setNodes(ByName<NodePtr> nodes) { nodeIndex = std::make_shared<ByName<NodePtr>>(std::move(nodes)); }

void Snapshot::setPods(std::vector<PodPtr> pods) {
  auto index = std::make_shared<PodIndex>(PodIndex{.all = std::move(pods)});
  index->byNode = groupByNode(index->all);
  for (const PodPtr& pod : index->all) {
    if (pod->constraints->volcano && !pod->finished()) index->volcano.push_back(pod);
  }
  podIndex = std::move(index);
}

void Snapshot::putObjects(const std::vector<ObjectPtr>& objects) {
  ByName<ByName<ObjectPtr>> changedKinds;
  for (const ObjectPtr& object : objects) changedKinds[object->meta.kind][object->meta.qualifiedName()] = object;

  auto all = std::make_shared<ByName<KindSnapshotPtr>>(*kinds);
  for (auto& [kind, byKey] : changedKinds) {
    const KindSnapshot& before = kindNamed(kind);
    for (const ObjectPtr& object : before.objects) byKey.emplace(object->meta.qualifiedName(), object);
    for (const ObjectPtr& object : before.invalid) byKey.emplace(object->meta.qualifiedName(), object);
    auto after = std::make_shared<KindSnapshot>(KindSnapshot{.kind = kind, .health = before.health});
    for (const auto& [key, object] : byKey) after->add(object);
    (*all)[kind] = std::move(after);
  }
  kinds = std::move(all);
}

}  // namespace allot
