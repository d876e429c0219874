#include "aggregator/cluster/kinds/basic_kinds.h"

#include <algorithm>

namespace allot {

bool isBasicKind(const KindDefinition& definition) {
  constexpr std::string_view kBasic[] = {"Deployment",          "StatefulSet", "HorizontalPodAutoscaler",
                                         "PodDisruptionBudget", "Namespace",   "ResourceQuota",
                                         "LimitRange",          "RuntimeClass"};
  constexpr std::string_view kLater[] = {kPriceLists.kind, kSizingPolicies.kind, kAcceptances.kind};
  if (std::ranges::count(kLater, definition.resource.kind) > 0) return false;
  return definition.own || std::ranges::count(kBasic, definition.resource.kind) > 0;
}

}  // namespace allot
