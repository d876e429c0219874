#include "core/scheduler/framework/cluster_state.h"

#include <algorithm>

namespace allot {
namespace {

int domainFor(Topology& topology, const std::string& key, const Node& node) {
  const std::string* value = lookup(node.labels, key);
  if (value == nullptr) {
    topology.coversAllNodes = false;
    return Topology::kNoLabel;
  }
  const int domain = topology.domains.try_emplace(*value, static_cast<int>(topology.domainLimit)).first->second;
  topology.domainLimit = topology.domains.size();
  return domain;
}

}  // namespace

ClusterState::ClusterState(const Snapshot& snapshot) : namespaces_(snapshot.all<Namespace>().seenSoFar()) {
  for (const auto& [name, node] : snapshot.nodes()) {
    const auto id = static_cast<NodeId>(nodes_.size());
    present_.push_back(id);
    nodes_.push_back(node);
    resources_.nodeAdded(id);
    std::erase_if(podsOn_.emplace_back(snapshot.podsOn(name)), [](const Pod* pod) { return pod->finished(); });
    for (const Pod* pod : podsOn_.back()) updateIndexes(*pod, id, 1);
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

std::optional<int64_t> ClusterState::lowestPriority() const {
  if (podsByPriority_.empty()) return std::nullopt;
  return podsByPriority_.begin()->first;
}

TopologyPtr ClusterState::sharedTopology(const std::string& key) const {
  std::shared_ptr<Topology>& topology = topologies_[key];
  if (!topology) {
    topology = std::make_shared<Topology>();
    for (const NodePtr& node : nodes_) topology->domainOf.push_back(domainFor(*topology, key, *node));
  }
  return topology;
}

void ClusterState::updateIndexes(const Pod& pod, NodeId id, int change) {
  int& ofPriority = podsByPriority_[pod.priority];
  ofPriority += change;
  if (ofPriority == 0) podsByPriority_.erase(pod.priority);
  resources_.podMoved(pod, id, change);
  podCounts_.podMoved(pod, id, change);
}

void ClusterState::addPod(const Pod& pod, NodeId id) {
  podsOn_[id].push_back(&pod);
  updateIndexes(pod, id, 1);
}

bool ClusterState::removePod(const Pod& pod, NodeId id) {
  // The pod that was bound last is the likeliest to go.
  std::vector<const Pod*>& pods = podsOn_[id];
  const auto found = std::find(pods.rbegin(), pods.rend(), &pod);
  if (found == pods.rend()) return false;
  pods.erase(std::next(found).base());
  updateIndexes(pod, id, -1);
  return true;
}

NodeId ClusterState::addNode(NodePtr node) {
  const auto id = static_cast<NodeId>(nodes_.size());
  for (auto& [key, topology] : topologies_) setEntry(topology->domainOf, id, domainFor(*topology, key, *node));
  nodes_.push_back(std::move(node));
  podsOn_.emplace_back();
  resources_.nodeAdded(id);
  podCounts_.nodeAdded(id);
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
