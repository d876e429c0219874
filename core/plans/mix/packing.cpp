#include "core/plans/mix/packing.h"

#include "core/placement/split.h"
#include "shared/base/cancellation.h"

namespace allot::plans {
namespace {

/// Pods that pack alike.
struct PodBatch {
  const Amounts* requests = nullptr;
  uint64_t types = 0;
  bool needsOwnNode = false;
  int64_t left = 0;
  double size = 0;  ///< Of one pod, as its shares of all that is to be placed, added up.
};

bool hasType(uint64_t types, size_t type) { return (types >> type & 1) != 0; }

/// How many pods of each batch a node takes.
std::vector<int64_t> fillNode(const Amounts& empty, size_t type, const std::vector<PodBatch>& batches) {
  Amounts room = empty;
  std::vector<int64_t> taken;
  taken.reserve(batches.size());
  for (const PodBatch& batch : batches) {
    const int64_t most = hasType(batch.types, type) ? std::min(batch.left, batch.needsOwnNode ? 1 : batch.left) : 0;
    const int64_t pods = taken.emplace_back(most == 0 ? 0 : std::min(most, copiesWithin(room, *batch.requests)));
    if (pods == 0) continue;
    for (auto& left : room)
      left.second.value -= pods * (left.first == kPods ? 1 : amountIn(*batch.requests, left.first).value);
  }
  return taken;
}

bool hasRoomFor(const Amounts& demand, const std::vector<NodeType>& types, const NodeCounts& counts) {
  return std::ranges::all_of(demand, [&](const auto& wanted) {
    double room = 0;
    for (size_t type = 0; type < types.size(); ++type) {
      if (wanted.first == kPods && !types[type].room.contains(kPods) && counts[type] > 0) return true;
      room += static_cast<double>(counts[type]) * static_cast<double>(amountIn(types[type].room, wanted.first).value);
    }
    return room >= static_cast<double>(wanted.second.value);
  });
}

}  // namespace

Amounts demandOf(const std::vector<const Pod*>& pods) {
  Amounts demand{{std::string(kPods), Amount(std::ssize(pods))}};
  for (const Pod* pod : pods) {
    for (const auto& [resource, amount] : pod->effective->requests) demand[resource] += amount;
  }
  return demand;
}

void Packing::learn(const std::vector<const Pod*>& pods) {
  Trial trial(model_, 0, {});
  NodeSet added;
  for (const NodeType& type : types_) {
    int64_t number = 1;
    added.push_back(trial.add(type.maker, number));
  }
  PolicyScheduler& scheduler = trial.plane().scheduler();
  // Rules about other pods may be met once those have moved, so only a trial can tell.
  const auto mayPass = [](const Obstacle& obstacle) {
    const std::string& code = obstacle.reason.code;
    return code == reason::kTopologySpread || code == reason::kPodAffinity || code == reason::kPodAntiAffinity ||
           code == reason::kExistingAntiAffinity || code == reason::kClaimInUse;
  };
  const Pod* previous = nullptr;
  for (const Pod* original : pods) {
    const Pod* before = std::exchange(previous, original);
    const bool isLikeLast = before != nullptr && before->effective == original->effective &&
                            before->constraints == original->constraints && !original->volumes && !original->devices;
    uint64_t& types = typesOf_[original];
    if (isLikeLast) {
      types = typesOf_.at(before);
      continue;
    }
    const Pod pod = replacementOf(*original);
    std::vector<ConstraintsPtr> choices{pod.constraints};
    if (const Policy* policy = scheduler.policyFor(pod)) {
      choices.clear();
      for (const Subset& subset : policy->subsets) choices.push_back(scheduler.constraintsFor(pod, &subset));
    }
    for (size_t type = 0; type < types_.size(); ++type) {
      for (const ConstraintsPtr& constraints : choices) {
        const auto obstacles = model_.simulation().diagnose({pod, constraints}, added[type]).obstacles();
        if (std::ranges::all_of(obstacles.front(), mayPass)) types |= uint64_t{1} << type;
      }
    }
  }
}

NodeCounts Packing::nodesFor(const std::vector<const Pod*>& pods) const {
  const Amounts demand = demandOf(pods);
  std::map<std::tuple<Amounts, uint64_t, std::string>, PodBatch> byKey;
  for (const Pod* pod : pods) {
    const Amounts& requests = pod->effective->requests;
    const bool isAlone = needsOwnNode(*pod);
    PodBatch& batch = byKey[{requests, typesOf_.at(pod), isAlone ? pod->ns + "/" + pod->owner.name : ""}];
    batch = {&requests, typesOf_.at(pod), isAlone, batch.left + 1, Amount(1) / amountIn(demand, kPods) / 100};
    for (const auto& [resource, amount] : requests) {
      if (amount > Amount()) batch.size += amount / amountIn(demand, resource);
    }
  }
  std::vector<PodBatch> batches;
  batches.reserve(byKey.size());
  for (const auto& entry : byKey) batches.push_back(entry.second);
  std::ranges::stable_sort(batches, std::greater(), &PodBatch::size);

  NodeCounts counts(types_.size());
  while (true) {
    throwIfCancelled();
    std::erase_if(batches, [](const PodBatch& batch) { return batch.left == 0; });
    double bestValue = 0;
    size_t bestType = 0;
    std::vector<int64_t> bestFill;
    for (size_t type = 0; type < types_.size(); ++type) {
      std::vector<int64_t> fill = fillNode(types_[type].room, type, batches);
      double value = 0;
      for (size_t i = 0; i < fill.size(); ++i) value += static_cast<double>(fill[i]) * batches[i].size;
      value /= types_[type].weight.approximately();
      if (value <= bestValue) continue;
      bestValue = value;
      bestType = type;
      bestFill = std::move(fill);
    }
    if (bestFill.empty()) return counts;
    ++counts[bestType];
    for (size_t i = 0; i < bestFill.size(); ++i) batches[i].left -= bestFill[i];
  }
}

Money Packing::weightOf(const NodeCounts& counts) const {
  Money weight;
  for (size_t type = 0; type < types_.size(); ++type) weight += types_[type].weight.scaled(counts[type], 1);
  return weight;
}

std::vector<NodeCounts> Packing::lighterMixes(const NodeCounts& around, const Amounts& demand) const {
  constexpr int64_t kMaxVisited = 200'000;
  const Money limit = weightOf(around);
  std::vector<NodeCounts> mixes;
  // It looks as far around as it can afford to.
  for (int64_t reach = 1; reach <= 256; reach *= 2) {
    std::vector<NodeCounts> found;
    NodeCounts counts(types_.size());
    int64_t visited = 0;
    const std::function<void(size_t, Money)> visit = [&](size_t type, Money weight) {
      if (++visited > kMaxVisited) return;
      if (type == types_.size()) {
        if (hasRoomFor(demand, types_, counts)) found.push_back(counts);
        return;
      }
      for (int64_t count = std::max<int64_t>(around[type] - reach, 0); count <= around[type] + reach; ++count) {
        const Money more = weight + types_[type].weight.scaled(count, 1);
        if (more >= limit) break;
        counts[type] = count;
        visit(type + 1, more);
      }
    };
    visit(0, Money());
    if (visited <= kMaxVisited || mixes.empty()) mixes = std::move(found);
    if (visited > kMaxVisited) break;
  }
  std::ranges::stable_sort(mixes, {}, [&](const NodeCounts& counts) { return weightOf(counts); });
  return mixes;
}

}  // namespace allot::plans
