#include "core/model/reason.h"

#include <fmt/core.h>

#include <algorithm>

namespace allot {

ByName<int64_t> countsByText(const Reasons& reasons) {
  ByName<int64_t> counts;
  for (const auto& [reason, nodes] : reasons) counts[reason.text] += nodes;
  return counts;
}

std::string formatReasons(const Reasons& reasons) {
  std::vector<std::string> parts;
  for (const auto& [text, nodes] : countsByText(reasons)) {
    parts.push_back(nodes > 0 ? fmt::format("{} {}", nodes, text) : text);
  }
  std::ranges::sort(parts);
  return join(parts, ", ");
}

}  // namespace allot
