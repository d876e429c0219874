#include "core/plans/consolidate/demands.h"

#include <fmt/core.h>

#include <numeric>

#include "core/placement/split.h"

namespace allot::plans {
namespace {

using Pool = Demands::Pool;

/// Only the largest classes of pods get demands of their own. The trials find what the others lack.
constexpr size_t kMaxPools = 64;
/// Sums of doubles are a little off, and a node that is exactly full must count as enough.
constexpr double kRoundingError = 1e-9;

bool isWithin(const Pool& inner, const Pool& outer) {
  for (size_t node = 0; node < inner.hasNode.size(); ++node) {
    if (inner.hasNode[node] && !outer.hasNode[node]) return false;
  }
  return true;
}

bool staysInItsZone(const Pod& pod) {
  const auto isByZone = [](const TopologySpreadConstraint& it) { return it.term.topologyKey == kZoneLabel; };
  return pod.volumes || std::ranges::any_of(pod.constraints->spread, isByZone);
}

double requestOf(const Pod& pod, std::string_view resource) {
  return resource == kPods ? 1
                           : static_cast<double>(NodeResources::capped(amountIn(pod.effective->requests, resource)));
}

/// The least that meets a demand, of what each candidate costs. With `isDivisible`, a part of a node costs its part.
double leastCostOf(const Demand& demand, const std::vector<double>& costs, bool isDivisible) {
  std::vector<size_t> order;
  for (size_t i = 0; i < costs.size(); ++i) {
    if (demand.supply[i] > 0) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](size_t i) { return costs[i] / demand.supply[i]; });
  double left = demand.amount * (1 - kRoundingError);
  double cost = 0;
  for (auto next = order.begin(); next != order.end() && left > 0; ++next) {
    cost += costs[*next] * (isDivisible ? std::min(left / demand.supply[*next], 1.0) : 1);
    left -= demand.supply[*next];
  }
  return cost;
}

}  // namespace

Demands::Demands(ClusterModel& model, const CandidateNodes& candidates, double headroom)
    : model_(model), candidates_(candidates), headroom_(headroom) {
  const std::vector<PodClass> classes = classifyPods();
  for (const PodClass& outer : std::span(classes).first(std::min(classes.size(), kMaxPools))) {
    ByName<double> requests;
    for (const PodClass& inner : classes) {
      // The pods of a zone are in a certain class too.
      if (inner.pool.isCertain != outer.pool.isCertain || !isWithin(inner.pool, outer.pool)) continue;
      for (const auto& [resource, amount] : inner.requests) requests[resource] += amount;
    }
    addDemands(outer.pool, requests);
  }
}

/// The first class may use all nodes, and the others follow by their number of pods.
std::vector<Demands::PodClass> Demands::classifyPods() {
  const ClusterState& cluster = model_.cluster();
  std::vector<PodClass> classes{{{std::vector(cluster.idLimit(), true)}}};
  std::map<std::pair<std::vector<bool>, bool>, size_t> positions{{{classes.front().pool.hasNode, true}, 0}};
  const auto classOf = [&](const Pool& pool) {
    const auto [entry, isNew] = positions.try_emplace({pool.hasNode, pool.isCertain}, classes.size());
    if (isNew) classes.push_back({pool});
    return entry->second;
  };
  const auto add = [&](size_t position, const Pod& pod) {
    ByName<double>& requests = classes[position].requests;
    requests[std::string(kPods)] += 1;
    for (const auto& request : pod.effective->requests) requests[request.first] += requestOf(pod, request.first);
  };

  ByNodeRules<size_t> byRules;
  std::map<std::pair<size_t, int>, size_t> byZone;
  const std::vector<int>& zoneOfNode = cluster.topology(std::string(kZoneLabel)).domainOf;
  for (const auto& [pod, node] : candidates_.evictions) {
    const auto findAllowed = [&, &original = *pod] {
      Pool pool{std::vector(cluster.idLimit(), false)};
      for (const NodeId allowed : model_.simulation().allowedNodes(replacementOf(original)))
        pool.hasNode[allowed] = true;
      return classOf(pool);
    };
    size_t position = pod->scheduling.assignment ? 0 : byRules.get(pod->constraints, {}, findAllowed);
    // A pod may stay where it could not come.
    if (!classes[position].pool.hasNode[node]) position = 0;
    add(position, *pod);
    if (!staysInItsZone(*pod) || zoneOfNode[node] == Topology::kNoLabel) continue;

    const auto [entry, isNew] = byZone.try_emplace({position, zoneOfNode[node]});
    if (isNew) {
      Pool pool{classes[position].pool.hasNode, false};
      for (const NodeId other : cluster.nodes())
        pool.hasNode[other] = pool.hasNode[other] && zoneOfNode[other] == zoneOfNode[node];
      entry->second = classOf(pool);
    }
    add(entry->second, *pod);
  }
  for (const Pod* pod : model_.aboutToStart()) add(0, *pod);
  std::stable_sort(classes.begin() + 1, classes.end(), [](const PodClass& a, const PodClass& b) {
    const auto podsOf = [](const PodClass& it) {
      return it.requests.contains(kPods) ? *lookup(it.requests, kPods) : 0;
    };
    return podsOf(a) > podsOf(b);
  });
  return classes;
}

void Demands::addDemands(const Pool& pool, const ByName<double>& requests) {
  const ClusterState& cluster = model_.cluster();
  pools_.push_back(pool);
  for (const auto& [resource, requested] : requests) {
    const ResourceByNode& amounts = cluster.resources().of(resource);
    const bool hasHeadroom = headroom_ > 0 && (resource == kCpu || resource == kMemory);
    // What the pods that stay in any case leave of a node. One that takes no pods can only keep its own.
    const auto supplyOf = [&](NodeId id, double movable) {
      const Node& node = cluster.node(id);
      if (!pool.hasNode[id]) return 0.0;
      if (node.unschedulable || node.ready == false) return movable;
      const double usable = static_cast<double>(amounts.allocatable[id]) * (hasHeadroom ? 1 - headroom_ : 1);
      const double supply = usable - static_cast<double>(amounts.requested[id]) + movable;
      return std::max(supply, hasHeadroom ? 0 : movable);
    };
    Demand demand{pools_.size() - 1, resource, requested, {}, hasHeadroom};
    for (const auto& entry : candidates_.holds) demand.amount -= supplyOf(entry.first, 0);
    if (demand.amount <= 0) continue;
    for (const CandidateNode& candidate : candidates_.all) {
      double movable = 0;
      for (const Pod* pod : candidate.pods) movable += requestOf(*pod, resource);
      demand.supply.push_back(std::min(supplyOf(candidate.node, movable), demand.amount));
    }
    demands_.push_back(std::move(demand));
  }
}

std::vector<double> Demands::slackWith(const Going& going) const {
  std::vector<double> slack;
  for (const Demand& demand : demands_) {
    double& left = slack.emplace_back(-demand.amount * (1 - kRoundingError));
    for (size_t i = 0; i < demand.supply.size(); ++i) left += going[candidates_.all[i].node] ? 0 : demand.supply[i];
  }
  return slack;
}

const Demand* Demands::brokenByGoing(const std::vector<double>& slack, size_t candidate,
                                     std::optional<size_t> staying) const {
  for (size_t i = 0; i < demands_.size(); ++i) {
    const Demand& demand = demands_[i];
    if (!pools_[demand.pool].isCertain || demand.supply[candidate] <= 0) continue;
    if (slack[i] + (staying ? demand.supply[*staying] : 0) < demand.supply[candidate]) return &demand;
  }
  return nullptr;
}

Reason Demands::reasonOf(const Demand& demand, const Node& node) const {
  const std::string key = "Node/" + node.name;
  const std::string_view nodes = demand.pool == 0 ? "the nodes that stay" : "the nodes that some pods may use";
  if (demand.includesHeadroom) {
    return {reason::kHeadroom, key,
            fmt::format("without it, {} would have less than {} of their {} free", nodes, percent(headroom_),
                        demand.resource)};
  }
  if (demand.resource == kPods)
    return {reason::kRoomNeeded, key, fmt::format("without it, {} would run too many pods", nodes)};
  return {reason::kRoomNeeded, key, fmt::format("without it, {} would have too little {}", nodes, demand.resource)};
}

LowerBound Demands::lowerBound() const {
  const ClusterState& cluster = model_.cluster();
  // What pools without a common node need adds up. The small ones come first, because a large one overlaps them all.
  const auto leastOf = [&](const std::vector<double>& costs, bool isDivisible) {
    std::vector<double> byPool(pools_.size());
    for (const Demand& demand : demands_) {
      if (pools_[demand.pool].isCertain)
        byPool[demand.pool] = std::max(byPool[demand.pool], leastCostOf(demand, costs, isDivisible));
    }
    std::vector<size_t> order(pools_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t pool) { return std::ranges::count(pools_[pool].hasNode, true); });
    std::vector<bool> isCounted(cluster.idLimit());
    double sum = 0;
    for (const size_t pool : order) {
      const auto isInBoth = [&](NodeId node) { return isCounted[node] && pools_[pool].hasNode[node]; };
      if (byPool[pool] <= 0 || std::ranges::any_of(cluster.nodes(), isInBoth)) continue;
      sum += byPool[pool];
      for (const NodeId node : cluster.nodes()) isCounted[node] = isCounted[node] || pools_[pool].hasNode[node];
    }
    return std::max(sum, *std::ranges::max_element(byPool));
  };

  const auto fewest = static_cast<int64_t>(leastOf(std::vector(candidates_.all.size(), 1.0), false));
  LowerBound bound{.nodes = std::ssize(candidates_.holds) + fewest};
  Money ofHeldNodes;
  std::vector<Money> prices;
  for (const NodeId node : cluster.nodes()) {
    const std::optional<NodePrice> price = model_.prices().of(cluster.node(node));
    if (!price) return bound;
    if (candidates_.holds.contains(node)) {
      ofHeldNodes += price->perHour;
    } else {
      prices.push_back(price->perHour);
    }
  }
  std::vector<double> costs;
  std::ranges::transform(prices, std::back_inserter(costs), &Money::approximately);
  // It is rounded down to a ten-thousandth, since the last digits of a double mean nothing.
  constexpr __int128 kStep = Money::kOne / 10'000;
  const Money ofDivisibleNodes{static_cast<__int128>(leastOf(costs, true) * Money::kOne) / kStep * kStep};
  std::ranges::sort(prices);
  const Money ofCheapestNodes = std::accumulate(prices.begin(), prices.begin() + fewest, Money());
  bound.perHour = ofHeldNodes + std::max(ofDivisibleNodes, ofCheapestNodes);
  return bound;
}

}  // namespace allot::plans
