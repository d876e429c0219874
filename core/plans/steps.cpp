#include "core/plans/steps.h"

#include <array>

namespace allot::plans {

std::string_view nameOf(Step::Action action) {
  return std::array{"add", "cordon", "evict", "remove"}.at(static_cast<size_t>(action));
}

}  // namespace allot::plans
