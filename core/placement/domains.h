#pragma once

#include <optional>
#include <vector>

#include "core/model/kinds/domain_list.h"

namespace allot {

/// How the webhook changes a new pod, so that the stock scheduler keeps to the enforced domains.
struct DomainMutation {
  std::optional<std::vector<NodeSelectorTerm>> nodeAffinity;  ///< Empty where it stays as it is.
  bool toStockScheduler = false;
};
DomainMutation mutationFor(const std::vector<Domain>& domains, const Constraints& constraints);

/// The domain's nodes as alternative terms, one for each label key.
std::vector<NodeSelectorTerm> termsOf(const Domain& domain);

}  // namespace allot
