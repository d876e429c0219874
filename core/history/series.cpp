#include "core/history/series.h"

#include <fmt/core.h>

#include <array>

#include "shared/base/text.h"

namespace allot::history {

std::string_view nameOf(Level level) {
  constexpr std::array kNames{"cgroup", "container", "pod", "node"};
  return kNames.at(static_cast<size_t>(level));
}

}  // namespace allot::history
