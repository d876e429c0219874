#include "core/cost/change.h"

namespace allot {

void CostChange::addNode(const Prices& prices, const Node& node, int64_t count) {
  if (const std::optional<NodePrice> price = prices.of(node)) {
    nodes += price->perHour.scaled(count, 1);
  } else {
    unpricedNodes.push_back(node.name);
  }
}

void MeanRates::add(const NodePrice& price) {
  for (const NodePrice::Part& part : price.parts) {
    Total& total = totals_[part.resource];
    total.price += price.shareOf(part, price.perHour);
    total.capacity += part.capacity.value;
  }
}

Money MeanRates::costOf(const Amounts& requests) const {
  Money cost;
  for (const auto& [resource, total] : totals_)
    cost += total.price.scaled(amountIn(requests, resource).value, total.capacity);
  return cost;
}

MeanRates meanRatesOf(const Snapshot& snapshot, const Prices& prices) {
  MeanRates rates;
  for (const auto& entry : snapshot.nodes()) {
    if (const std::optional<NodePrice> price = prices.of(*entry.second)) rates.add(*price);
  }
  return rates;
}

}  // namespace allot
