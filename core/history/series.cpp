#include "core/history/series.h"

#include <fmt/core.h>

#include <array>

#include "shared/base/text.h"

namespace allot::history {

std::string_view nameOf(Level level) {
  constexpr std::array kNames{"cgroup", "container", "pod", "node"};
  return kNames.at(static_cast<size_t>(level));
}

bool isWorkload(std::string_view kind, std::string_view name, std::string_view wanted) {
  if (wanted.empty() || name == wanted) return true;
  const bool sameLength = kind.size() + 1 + name.size() == wanted.size();
  return sameLength && lowercase(fmt::format("{}/{}", kind, name)) == lowercase(wanted);
}

}  // namespace allot::history
