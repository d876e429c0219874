#include "core/placement/why/explanation.h"

#include <fmt/core.h>

namespace allot {

std::string Explanation::Availability::text() const {
  return fmt::format("{}/{} nodes are available{}{}.", feasible, nodes, reasons.empty() ? "" : ": ",
                     formatReasons(reasons));
}

void Explanation::addOwnDetail(const std::string& sentence) {
  details.push_back(sentence);
  ownDetails.push_back(sentence);
}

}  // namespace allot
