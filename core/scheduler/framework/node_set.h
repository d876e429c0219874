#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace allot {

/// A node's number in one simulation. Numbers are dense, so an index keeps its values in a vector.
using NodeId = uint32_t;

/// Some of a simulation's nodes. They are in order of name, except in a sample of a large cluster.
using NodeSet = std::vector<NodeId>;

/// As `erase_if`, but with no branch for each node, which a processor could not predict.
template <class Fails>
void removeNodes(NodeSet& nodes, Fails fails) {
  constexpr size_t kGroup = 64;
  NodeId* kept = nodes.data();
  for (size_t first = 0; first < nodes.size(); first += kGroup) {
    const NodeId* group = nodes.data() + first;
    const size_t size = std::min(kGroup, nodes.size() - first);
    uint64_t passing = 0;
    for (size_t i = 0; i < size; ++i) passing |= static_cast<uint64_t>(!fails(group[i])) << i;
    if (kept == group && passing == UINT64_MAX) {
      kept += kGroup;
      continue;
    }
    for (; passing != 0; passing &= passing - 1) *kept++ = group[std::countr_zero(passing)];
  }
  nodes.resize(kept - nodes.data());
}

/// Sets the entry of a node that has just been added. Its number is either the next one, or that of a node whose
/// addition was rolled back.
template <class T>
void setEntry(std::vector<T>& byNode, NodeId node, T value) {
  if (byNode.size() <= node) byNode.resize(node + 1);
  byNode[node] = std::move(value);
}

}  // namespace allot
