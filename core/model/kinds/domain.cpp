#include "core/model/kinds/domain.h"

#include <algorithm>

namespace allot {

bool Domain::contains(const Labels& node) const {
  const auto nodeHas = [&](const auto& label) {
    const std::string* value = lookup(node, label.first);
    return value != nullptr && *value == label.second;
  };
  return labels.empty() || std::ranges::any_of(labels, nodeHas);
}

bool Domain::serves(std::string_view schedulerName) const {
  return std::ranges::count(schedulerNames, schedulerName) > 0;
}

}  // namespace allot
