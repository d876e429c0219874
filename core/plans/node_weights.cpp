#include "core/plans/node_weights.h"

namespace allot::plans {

std::vector<Money> weightsOf(const std::vector<const Node*>& nodes, const Prices& prices) {
  constexpr Money kForBeingOneNode{1};
  std::vector<std::optional<Money>> known;
  std::optional<Money> dearest;
  for (const Node* node : nodes) {
    const std::optional<NodePrice> price = prices.of(*node);
    known.push_back(price ? std::optional(price->perHour) : std::nullopt);
    dearest = std::max(dearest, known.back());
  }
  std::vector<Money> weights;
  weights.reserve(known.size());
  for (const std::optional<Money>& price : known)
    weights.push_back(price.value_or(dearest.value_or(Money{Money::kOne})) + kForBeingOneNode);
  return weights;
}

}  // namespace allot::plans
