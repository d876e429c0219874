#include "core/scheduler/framework/node_resources.h"

namespace allot {
namespace {

int64_t allocatableOf(const Node& node, std::string_view resource) {
  // Every real node states its number of pods. One in a file that states only other resources takes any number.
  if (resource == kPods && !node.allocatable.contains(kPods) && !node.allocatable.empty()) {
    return NodeResources::kMaxAmount;
  }
  return std::min(amountIn(node.allocatable, resource).value, NodeResources::kMaxAmount - 1);
}

void addEmptyNode(ResourceByNode& amounts, std::string_view resource, NodeId id, const Node& node) {
  setEntry(amounts.allocatable, id, allocatableOf(node, resource));
  setEntry(amounts.requested, id, int64_t{0});
  amounts.leastFree = std::min(amounts.leastFree, amounts.allocatable[id]);
}

void addRequest(ResourceByNode& amounts, NodeId node, Amount request, int change) {
  int64_t& requested = amounts.requested[node];
  requested = NodeResources::wrappingSum(requested, change * NodeResources::capped(request));
  amounts.leastFree = std::min(amounts.leastFree, amounts.allocatable[node] - std::max<int64_t>(requested, 0));
}

}  // namespace

ResourceByNode& NodeResources::entryOf(std::string_view resource) const {
  if (ResourceByNode* known = lookup(byName_, resource)) return *known;
  // No pod on any node requests a resource that is asked for here for the first time.
  ResourceByNode& amounts = byName_[std::string(resource)];
  for (NodeId id = 0; id < nodes_.size(); ++id) addEmptyNode(amounts, resource, id, *nodes_[id]);
  return amounts;
}

void NodeResources::podMoved(const Pod& pod, NodeId node, int change) {
  for (const auto& [resource, amount] : pod.effective->requests) addRequest(entryOf(resource), node, amount, change);
  addRequest(entryOf(kPods), node, Amount(1), change);
  addRequest(scoredCpu_, node, pod.effective->scoredCpu, change);
  addRequest(scoredMemory_, node, pod.effective->scoredMemory, change);
}

void NodeResources::nodeAdded(NodeId node) {
  for (auto& [resource, amounts] : byName_) addEmptyNode(amounts, resource, node, *nodes_[node]);
  addEmptyNode(scoredCpu_, kCpu, node, *nodes_[node]);
  addEmptyNode(scoredMemory_, kMemory, node, *nodes_[node]);
}

}  // namespace allot
