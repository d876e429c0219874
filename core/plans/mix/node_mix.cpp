#include "core/plans/mix/node_mix.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "core/model/notice_codes.h"
#include "core/plans/eviction_order.h"
#include "core/plans/holds.h"
#include "core/plans/mix/packing.h"
#include "core/plans/node_weights.h"
#include "core/plans/reserves.h"
#include "shared/base/error.h"

namespace allot::plans {
namespace {

constexpr int64_t kWorkToImprove = 300'000;

int64_t nodesIn(const NodeCounts& counts) { return std::accumulate(counts.begin(), counts.end(), int64_t{0}); }

class MixSearch {
 public:
  MixSearch(const Snapshot& snapshot, const MixQuestion& question) : model_(snapshot), order_(model_) {
    loadTypes(question.types);
    pending_ = model_.pending();
    packing_.learn(pending_);
    if (question.wholeCluster) chooseNodesToGo(question.selector);
    Trial trial(model_, 0, {});
    for (const Pod* pod : model_.pending()) {
      const std::optional<Failure> failure = trial.start(*pod);
      if (!failure && going_.empty()) continue;
      if (!failure || packing_.fitsSomeType(*pod)) {
        needingNodes_.push_back(pod);
      } else {
        giveUpOn(*failure);
      }
    }
    needingNodes_.insert(needingNodes_.end(), evicted_.begin(), evicted_.end());
  }

  StepPlan run() {
    const std::optional<NodeCounts> enough = grow(packing_.nodesFor(needingNodes_));
    if (!enough) {
      doubtNoIfUnsure(plan_.blockers, plan_.gaps);
      return std::move(plan_);
    }
    const NodeCounts counts = shrink(*enough);
    const Procedure procedure = [&](Trial& trial) {
      const std::vector<Failure> failures = takeSteps(trial, counts);
      return failures.empty() ? std::nullopt : std::optional(failures.front());
    };
    writeSteps(model_.snapshot(), procedure, {}, plan_);
    plan_.works = plan_.works && plan_.blockers.empty();
    plan_.trials = trials(Care::Full);
    for (const Pod* pod : pending_) plan_.starts.push_back(pod->key());
    findLowerBound();
    return std::move(plan_);
  }

 private:
  /// The small types come first, and so get the small pods, which would otherwise take the large pods' room.
  void loadTypes(std::vector<NodePtr> likes) {
    if (likes.size() > kMaxNodeTypes) refuse("like: give at most {} types of node", kMaxNodeTypes);
    std::ranges::stable_sort(likes, {}, [](const NodePtr& node) {
      const bool hasDevices = std::ranges::any_of(
          node->allocatable, [](const auto& it) { return isExtendedResource(it.first) && it.second > Amount(); });
      return std::tuple(hasDevices, amountIn(node->allocatable, kCpu), amountIn(node->allocatable, kMemory));
    });
    std::vector<const Node*> nodes;
    std::vector<std::string> unpriced;
    for (const NodePtr& like : likes) {
      nodes.push_back(like.get());
      if (!model_.prices().empty() && !model_.prices().of(*like)) unpriced.push_back(like->name);
    }
    if (!unpriced.empty()) plan_.gaps.warn(noticeOfUnpricedNodes(unpriced));
    hasPrices_ = !model_.prices().empty() && unpriced.empty();
    const std::vector<Money> weights = weightsOf(nodes, model_.prices());
    for (size_t i = 0; i < likes.size(); ++i) {
      NodeTemplate maker(model_.snapshot(), *likes[i], {}, plan_.gaps);
      Trial trial(model_, 0, {});
      int64_t number = 1;
      Amounts room = roomBesideDaemons(model_.cluster(), trial.add(maker, number));
      // Of two mixes that cost the same, the one of smaller nodes wins.
      types_.push_back({std::move(maker), std::move(room), weights[i] + Money{static_cast<__int128>(i)}});
    }
  }

  void chooseNodesToGo(const Selector& selector) {
    Holds holds(model_, plan_.gaps);
    reserves_.emplace(model_.snapshot(), "", plan_.gaps);
    for (const NodeId id : model_.cluster().nodes()) {
      if (!matches(selector, model_.cluster().node(id).labels)) continue;
      std::ranges::copy(model_.evictableOn(id), std::back_inserter(evicted_));
    }
    order_.sort(evicted_);
    packing_.learn(std::exchange(evicted_, {}));
    for (const NodeId id : model_.cluster().nodes()) {
      const Node& node = model_.cluster().node(id);
      if (!matches(selector, node.labels)) continue;
      std::vector<Reason> why = holds.ofRemoval(id);
      const std::vector<const Pod*> pods = model_.evictableOn(id);
      for (const Pod* pod : pods) {
        if (!packing_.fitsSomeType(*pod))
          why.emplace_back(reason::kReplacementPending, pod->ref().key(), "it fits none of these types of node");
      }
      if (why.empty()) {
        going_.push_back(id);
        evicted_.insert(evicted_.end(), pods.begin(), pods.end());
      } else {
        plan_.kept.push_back({node.name, std::move(why)});
      }
    }
    order_.sort(evicted_);
    if (going_.empty() && !plan_.kept.empty()) plan_.blockers.push_back(plan_.kept.front().holds.front());
    if (going_.empty() && plan_.kept.empty() && !selector.empty())
      fail(Fault::NotFound, "no node has the labels {}", quote(formatSelector(selector)));
  }

  void giveUpOn(const Failure& failure) {
    std::erase(pending_, failure.pod);
    std::erase(needingNodes_, failure.pod);
    plan_.blockers.emplace_back(reason::kStaysPending, failure.pod->ref().key(),
                                "no number of these nodes would help it: " + formatReasons(failure.reasons));
  }

  /// The scheduler's queue goes by priority, and otherwise by when each pod was last tried, which may be any order.
  std::vector<const Pod*> queueIn(uint32_t seed) const {
    std::vector<const Pod*> queue = pending_;
    if (seed > 0) std::ranges::shuffle(queue, std::mt19937(seed));
    const auto sizeOf = [&](const Pod* pod) { return order_.sizeOf(*pod); };
    if (seed == 1) std::ranges::stable_sort(queue, {}, sizeOf);
    if (seed == 2) std::ranges::stable_sort(queue, std::greater(), sizeOf);
    std::ranges::stable_sort(queue, std::greater(), &Pod::priority);
    return queue;
  }

  /// Pending pods take each node as it comes.
  void addNodes(Trial& trial, const NodeCounts& counts, std::vector<const Pod*>& queue) const {
    std::erase_if(queue, [&](const Pod* pod) { return !trial.start(*pod); });
    Simulation& simulation = trial.model().simulation();
    for (size_t type = 0; type < types_.size(); ++type) {
      for (int64_t added = 0, number = 1; added < counts[type]; ++added) {
        const NodeId node = trial.add(types_[type].maker, number);
        trial.model().addWork(std::ssize(queue) / 8);
        // One pod's arrival may open an older node for another, which has a spread constraint or an affinity.
        for (size_t before = SIZE_MAX; std::exchange(before, queue.size()) != queue.size();) {
          std::erase_if(queue, [&](const Pod* pod) {
            const bool looksBeyondNode = !pod->constraints->spread.empty() || !pod->constraints->affinity.empty() ||
                                         trial.plane().scheduler().policyFor(*pod) != nullptr;
            return (looksBeyondNode || simulation.fits(*pod, node)) && !trial.start(*pod);
          });
        }
      }
    }
  }

  /// Returns each pod that gets no node.
  std::vector<Failure> takeSteps(Trial& trial, const NodeCounts& counts) const {
    std::vector<const Pod*> queue = queueIn(trial.seed());
    for (const NodeId node : going_) trial.cordon(node);
    addNodes(trial, counts, queue);
    std::vector<Failure> failures;
    const auto note = [&](std::optional<Failure> failure) {
      if (failure) failures.push_back(std::move(*failure));
    };
    for (const Pod* pod : queue) note(trial.start(*pod));
    for (const Pod* pod : evicted_) note(trial.evict(*pod));
    if (failures.empty()) std::ranges::for_each(going_, [&](NodeId node) { trial.remove(node); });
    return failures;
  }

  uint32_t trials(Care care) const { return trialsFor(std::ssize(pending_) + std::ssize(evicted_), care); }

  /// How a mix falls short in one trial.
  struct Lack {
    uint32_t seed = 0;
    std::vector<Failure> failures;
    std::optional<Shortage> shortage;

    /// Any pod that fails is worse than any shortage.
    std::pair<size_t, int64_t> size() const { return {failures.size(), shortage ? shortage->pods : 0}; }
  };

  Lack lackOf(const NodeCounts& counts, uint32_t seed) {
    Trial trial(model_, seed, {});
    Lack lack{seed, takeSteps(trial, counts)};
    if (lack.failures.empty() && seed == 0 && reserves_) lack.shortage = reserves_->shortageAfter(trial);
    return lack;
  }

  std::optional<Lack> firstLack(const NodeCounts& counts, Care care) {
    for (uint32_t seed = 0; seed < trials(care); ++seed) {
      if (Lack lack = lackOf(counts, seed); !lack.failures.empty() || lack.shortage) return lack;
    }
    return std::nullopt;
  }

  /// A larger mix that lacks less.
  std::optional<NodeCounts> largerMix(const NodeCounts& counts, const Lack& lack) {
    std::vector<const Pod*> failed;
    failed.reserve(lack.failures.size());
    for (const Failure& failure : lack.failures) failed.push_back(failure.pod);
    std::vector<NodeCounts> additions{packing_.nodesFor(failed)};
    for (size_t type = 0; type < types_.size(); ++type) additions.emplace_back(types_.size())[type] = 1;
    additions.emplace_back(types_.size(), 1);
    for (const int64_t times : {1, 4, 16}) {
      for (const NodeCounts& addition : additions) {
        NodeCounts larger = counts;
        for (size_t type = 0; type < types_.size(); ++type) larger[type] += times * addition[type];
        if (larger == counts || nodesIn(larger) > kMaxAddedNodes) continue;
        if (lackOf(larger, lack.seed).size() < lack.size()) return larger;
      }
    }
    return std::nullopt;
  }

  std::optional<NodeCounts> grow(NodeCounts counts) {
    if (nodesIn(counts) > kMaxAddedNodes)
      fail(Fault::TooLarge, "it takes more than the limit of {} new nodes", kMaxAddedNodes);
    while (const std::optional<Lack> lack = firstLack(counts, Care::Full)) {
      if (std::optional<NodeCounts> larger = largerMix(counts, *lack)) {
        counts = std::move(*larger);
        continue;
      }
      const auto wasEvicted = [](const Failure& failure) { return !failure.pod->node.empty(); };
      const auto stuck = std::ranges::find_if(lack->failures, wasEvicted);
      if (lack->shortage || stuck != lack->failures.end()) {
        plan_.blockers.push_back(lack->shortage ? lack->shortage->reason : stuck->asReason());
        return std::nullopt;
      }
      for (const Failure& failure : lack->failures) giveUpOn(failure);
      counts = packing_.nodesFor(needingNodes_);
    }
    return counts;
  }

  /// What the new nodes must have at least.
  Amounts demand() const {
    Amounts demand = demandOf(needingNodes_);
    const std::set<NodeId> going(going_.begin(), going_.end());
    for (auto& [resource, amount] : demand) {
      const ResourceByNode& amounts = model_.cluster().resources().of(resource);
      for (const NodeId node : going.empty() ? NodeSet() : model_.cluster().nodes()) {
        const int64_t free = going.contains(node) ? 0 : amounts.allocatable[node] - amounts.requested[node];
        amount.value -= std::clamp<int64_t>(free, 0, amount.value);
      }
    }
    return demand;
  }

  /// It tries the lightest mixes first, and once that has used half of its work, the heaviest.
  NodeCounts shrink(NodeCounts best) {
    const int64_t began = model_.work();
    const std::vector<NodeCounts> mixes = packing_.lighterMixes(best, demand());
    auto light = mixes.begin();
    for (; light != mixes.end() && model_.work() < began + kWorkToImprove / 2; ++light) {
      if (!firstLack(*light, Care::Full)) return *light;
    }
    for (auto heavy = mixes.end(); heavy != light && model_.work() < began + kWorkToImprove;) {
      --heavy;
      if (packing_.weightOf(*heavy) < packing_.weightOf(best) && !firstLack(*heavy, Care::Full)) best = *heavy;
    }
    return best;
  }

  /// For each resource alone, as if nodes could be divided.
  void findLowerBound() {
    int64_t nodes = 0;
    Money perHour;
    for (const auto& [resource, wanted] : demand()) {
      Amount largest;
      std::optional<Money> cheapest;
      for (const NodeType& type : types_) {
        const bool isUnlimited = resource == kPods && !type.room.contains(kPods);
        const Amount room = isUnlimited ? wanted : amountIn(type.room, resource);
        if (room <= Amount()) continue;
        largest = std::max(largest, room);
        const std::optional<NodePrice> price = model_.prices().of(type.maker.like());
        const Money cost = price ? price->perHour.scaled(wanted.value, room.value) : Money();
        cheapest = std::min(cheapest.value_or(cost), cost);
      }
      if (largest > Amount()) nodes = std::max(nodes, static_cast<int64_t>(std::ceil(wanted / largest)));
      perHour = std::max(perHour, cheapest.value_or(Money()));
    }
    plan_.lowerBound = {.nodes = nodes, .perHour = hasPrices_ ? std::optional(perHour) : std::nullopt};
  }

  StepPlan plan_;
  ClusterModel model_;
  const EvictionOrder order_;
  std::vector<NodeType> types_;
  bool hasPrices_ = false;
  Packing packing_{model_, types_};
  std::optional<Reserves> reserves_;
  NodeSet going_;
  std::vector<const Pod*> evicted_;       ///< In order.
  std::vector<const Pod*> pending_;       ///< Those that the plan gives a node.
  std::vector<const Pod*> needingNodes_;  ///< Those of both lists that don't have room as things are.
};

}  // namespace

StepPlan cheapestNodes(const Snapshot& snapshot, const MixQuestion& question) {
  return MixSearch(snapshot, question).run();
}

}  // namespace allot::plans
