#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace allot {

constexpr int64_t kMaxAddedNodes = 5000;

/// How many nodes of each kind are added.
using NodeCounts = std::vector<int64_t>;

/// The fewest new nodes with which as few pods as possible are missing. Empty where some are, and new nodes help none.
/// Where several kinds would do, it prefers the later ones.
std::optional<NodeCounts> fewestNodes(size_t kinds, const std::function<int64_t(const NodeCounts&)>& missingWith);

}  // namespace allot
