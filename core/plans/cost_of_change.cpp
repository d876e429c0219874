#include "core/plans/cost_of_change.h"

namespace allot::plans {
namespace {

/// A new node is priced as the one that it copies.
const Node* nodeToPrice(const Snapshot& snapshot, const Scenario& scenario, const std::string& name) {
  for (const std::string& each : {name, name.substr(0, name.rfind("-new-"))}) {
    const auto given = std::ranges::find(scenario.nodes, each, &Node::name);
    if (given != scenario.nodes.end()) return given->get();
    if (const Node* node = snapshot.node(each)) return node;
  }
  return nullptr;
}

}  // namespace

std::optional<CostChange> costChangeOf(const Snapshot& snapshot, const Scenario& scenario, const Outcome& outcome) {
  Snapshot priced = snapshot;
  for (const std::shared_ptr<Object>& object : scenario.objects) {
    if (as<PriceList>(*object) != nullptr) priced.putObjects({object});
  }
  Gaps unused;
  const Prices prices = pricesOf(priced, unused);
  if (prices.empty()) return std::nullopt;

  CostChange change{.currency = std::string(prices.currency())};
  for (const std::string& name : outcome.added) change.addNode(prices, *nodeToPrice(snapshot, scenario, name), 1);
  for (const std::string& name : outcome.drained) change.addNode(prices, *nodeToPrice(snapshot, scenario, name), -1);
  for (const NodePtr& node : scenario.nodes) {
    const bool isAdded = std::ranges::count(scenario.like, node->name) == 0 && snapshot.node(node->name) == nullptr;
    if (isAdded) change.addNode(prices, *node, 1);
  }
  const MeanRates ofCluster = meanRatesOf(snapshot, prices);
  for (const Placement& placement : outcome.placements) {
    if (placement.requestsBefore == placement.requestsAfter) continue;
    MeanRates rates;
    for (const std::vector<PodPlacement>* pods : {&placement.add, &placement.remove}) {
      for (const PodPlacement& pod : *pods) {
        const Node* node = nodeToPrice(snapshot, scenario, pod.node);
        const std::optional<NodePrice> price = node == nullptr ? std::nullopt : prices.of(*node);
        if (price) rates.add(*price);
        if (node != nullptr && !price) change.unpricedNodes.push_back(node->name);
      }
    }
    const MeanRates& used = rates.empty() ? ofCluster : rates;
    change.requests += used.costOf(placement.requestsAfter) - used.costOf(placement.requestsBefore);
  }
  std::vector<std::string>& unpriced = change.unpricedNodes;
  std::ranges::sort(unpriced);
  unpriced.erase(std::unique(unpriced.begin(), unpriced.end()), unpriced.end());
  return change;
}

FiringCosts::FiringCosts(const Snapshot& snapshot) : snapshot_(snapshot) {
  Gaps unused;
  prices_ = pricesOf(snapshot, unused);
  rates_ = meanRatesOf(snapshot, prices_);
}

std::optional<CostChange> FiringCosts::of(const FiringForecast& firing) const {
  const std::optional<int64_t> before = firing.firing.before.replicas;
  const std::optional<int64_t> after = firing.firing.after.replicas;
  if (rates_.empty() || !firing.requests || !before || !after) return std::nullopt;
  CostChange change{.currency = std::string(prices_.currency()),
                    .requests = rates_.costOf(firing.requests->requests).scaled(*after - *before, 1)};
  if (const Node* like = snapshot_.node(firing.like); like != nullptr && firing.nodesNeeded > 0)
    change.addNode(prices_, *like, *firing.nodesNeeded);
  return change;
}

}  // namespace allot::plans
