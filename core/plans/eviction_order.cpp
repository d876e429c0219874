#include "core/plans/eviction_order.h"

#include <bit>

#include "core/placement/split.h"

namespace allot::plans {

EvictionOrder::EvictionOrder(ClusterModel& model) : nodes_(model.cluster().nodes().size()) {
  for (const NodeId id : model.cluster().nodes()) {
    for (const auto& [resource, amount] : model.cluster().node(id).allocatable) {
      if (amount <= Amount()) continue;
      supplies_[resource].allocatable += static_cast<double>(amount.value);
      ++supplies_[resource].nodes;
    }
  }
  for (const PodPtr& pod : model.snapshot().pods()) {
    if (pod->finished() || pod->isDaemonOrStatic() || allowedNodes_.contains(pod->constraints.get())) continue;
    allowedNodes_[pod->constraints.get()] = model.simulation().allowedNodes(replacementOf(*pod)).size();
  }
}

double EvictionOrder::sizeOf(const Pod& pod) const {
  double size = 0;
  for (const auto& [resource, amount] : pod.effective->requests) {
    if (const Supply* supply = lookup(supplies_, resource))
      size =
          std::max(size, static_cast<double>(amount.value) * static_cast<double>(supply->nodes) / supply->allocatable);
  }
  return size;
}

int EvictionOrder::scarcityOf(const Pod& pod) const {
  const size_t* allowed = lookup(allowedNodes_, pod.constraints.get());
  size_t usable = allowed == nullptr ? nodes_ : *allowed;
  for (const auto& [resource, amount] : pod.effective->requests) {
    const Supply* supply = lookup(supplies_, resource);
    if (supply != nullptr && amount > Amount()) usable = std::min(usable, supply->nodes);
  }
  return static_cast<int>(std::bit_width((nodes_ + usable / 2) / std::max<size_t>(usable, 1)));
}

void EvictionOrder::sort(std::vector<const Pod*>& pods) const {
  using Rank = std::tuple<bool, int, double, bool>;
  std::vector<std::pair<Rank, const Pod*>> ranked;
  ranked.reserve(pods.size());
  for (const Pod* pod : pods) {
    const Constraints& rules = *pod->constraints;
    // A pod that must be near others can only follow them.
    const bool follows = !rules.affinity.empty();
    const bool isFree = rules.spread.empty() && rules.antiAffinity.empty() && rules.hostPorts.empty() && !pod->volumes;
    ranked.emplace_back(Rank(follows, -scarcityOf(*pod), -sizeOf(*pod), isFree), pod);
  }
  std::ranges::sort(ranked, {}, [](const auto& it) { return std::tie(it.first, it.second->ns, it.second->name); });
  std::ranges::transform(ranked, pods.begin(), &std::pair<Rank, const Pod*>::second);
}

}  // namespace allot::plans
