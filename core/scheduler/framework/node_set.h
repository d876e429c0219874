#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace allot {

/// A node's number in one simulation. Numbers are dense, so an index keeps its values in a vector.
using NodeId = uint32_t;

/// Some of a simulation's nodes, in order of name.
using NodeSet = std::vector<NodeId>;

/// Sets the entry of a node that has just been added. Its number is either the next one, or that of a node whose
/// addition was rolled back.
template <class T>
void setEntry(std::vector<T>& byNode, NodeId node, T value) {
  if (byNode.size() <= node) byNode.resize(node + 1);
  byNode[node] = std::move(value);
}

}  // namespace allot
