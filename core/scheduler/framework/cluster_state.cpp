#include "core/scheduler/framework/cluster_state.h"

#include <algorithm>

namespace allot {
namespace {

/// Every kept count costs a match for each pod that is bound, so only this many are kept.
constexpr size_t kMaxPodCounts = 256;

int domainFor(Topology& topology, const std::string& key, const Node& node) {
  const std::string* value = lookup(node.labels, key);
  if (value == nullptr) return Topology::kNoLabel;
  const int next = static_cast<int>(topology.domains.size());
  return topology.domains.try_emplace(*value, next).first->second;
}

}  // namespace

ClusterState::ClusterState(const Snapshot& snapshot, Gaps& gaps)
    : namespaces_(snapshot.all<Namespace>().notingGap(gaps)) {
  for (const auto& [name, node] : snapshot.nodes()) {
    present_.push_back(static_cast<NodeId>(nodes_.size()));
    nodes_.push_back(node);
    std::erase_if(podsOn_.emplace_back(snapshot.podsOn(name)), [](const Pod* pod) { return pod->finished(); });
  }
}

NodeSet::const_iterator ClusterState::positionOf(std::string_view name) const {
  return std::partition_point(present_.begin(), present_.end(), [&](NodeId id) { return node(id).name < name; });
}

std::optional<NodeId> ClusterState::find(std::string_view name) const {
  const auto found = positionOf(name);
  if (found == present_.end() || node(*found).name != name) return std::nullopt;
  return *found;
}

bool ClusterState::isCounted(const PodCounts& counts, const Pod& pod) const {
  if (counts.terminating == Terminating::Skip && pod.terminating) return false;
  return std::ranges::all_of(counts.matchers, [&](const PodMatcher& matcher) { return matches(matcher, pod); });
}

const std::vector<int>& ClusterState::countPods(std::vector<PodMatcher> matchers, Terminating terminating) const {
  std::string key = terminating == Terminating::Skip ? "live" : "";
  for (const PodMatcher& matcher : matchers) key += ";" + matcher.key();
  if (const PodCounts* known = lookup(podCounts_, key)) return known->byNode;

  if (podCounts_.size() >= kMaxPodCounts) podCounts_.clear();
  PodCounts& counts = podCounts_[key] = {std::move(matchers), terminating, std::vector<int>(idLimit())};
  for (const NodeId id : present_) {
    for (const Pod* pod : podsOn_[id]) counts.byNode[id] += isCounted(counts, *pod) ? 1 : 0;
  }
  return counts.byNode;
}

const Topology& ClusterState::topology(const std::string& key) const {
  const auto [entry, isNew] = topologies_.try_emplace(key);
  Topology& topology = entry->second;
  if (isNew) {
    for (const NodePtr& node : nodes_) topology.domainOf.push_back(domainFor(topology, key, *node));
  }
  return topology;
}

void ClusterState::updateCounts(const Pod& pod, NodeId id, int change) {
  for (auto& entry : podCounts_) {
    if (isCounted(entry.second, pod)) entry.second.byNode[id] += change;
  }
}

void ClusterState::addPod(const Pod& pod, NodeId id) {
  podsOn_[id].push_back(&pod);
  updateCounts(pod, id, 1);
}

bool ClusterState::removePod(const Pod& pod, NodeId id) {
  // The pod that was bound last is the likeliest to go.
  std::vector<const Pod*>& pods = podsOn_[id];
  const auto found = std::find(pods.rbegin(), pods.rend(), &pod);
  if (found == pods.rend()) return false;
  pods.erase(std::next(found).base());
  updateCounts(pod, id, -1);
  return true;
}

NodeId ClusterState::addNode(NodePtr node) {
  const auto id = static_cast<NodeId>(nodes_.size());
  for (auto& entry : podCounts_) setEntry(entry.second.byNode, id, 0);
  for (auto& [key, topology] : topologies_) setEntry(topology.domainOf, id, domainFor(topology, key, *node));
  nodes_.push_back(std::move(node));
  podsOn_.emplace_back();
  restoreNode(id);
  return id;
}

void ClusterState::dropLastNode() {
  removeNode(static_cast<NodeId>(nodes_.size() - 1));
  nodes_.pop_back();
  podsOn_.pop_back();
}

void ClusterState::removeNode(NodeId id) { present_.erase(positionOf(node(id).name)); }

void ClusterState::restoreNode(NodeId id) { present_.insert(positionOf(node(id).name), id); }

}  // namespace allot
