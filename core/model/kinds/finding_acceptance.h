#pragma once

#include "core/model/acceptance.h"
#include "core/model/object.h"
#include "core/model/selector.h"

namespace allot {

/// Accepts findings by selector. Each selector that it has must match.
struct FindingAcceptance : Object {
  static constexpr std::string_view kKind = "FindingAcceptance";

  AcceptedTypes accepted;
  std::optional<Selector> selector;  ///< Of a pod, or of a workload's template.
  std::optional<Selector> namespaceSelector, nodeSelector;
};

}  // namespace allot
