#include "core/plans/replace.h"

#include "core/placement/what_if/drain.h"
#include "core/plans/eviction_order.h"
#include "core/plans/holds.h"
#include "core/plans/reserves.h"

namespace allot::plans {
namespace {

/// Such as topology.kubernetes.io/zone, and the labels of CSI drivers and clouds that say the same.
bool isOfLocation(std::string_view label) {
  return label.ends_with("/zone") || label.ends_with("/zone-id") || label.ends_with("/region");
}

Node inZoneOf(Node like, const Node& old) {
  std::erase_if(like.labels, [](const auto& label) { return isOfLocation(label.first); });
  for (const auto& [key, value] : old.labels) {
    if (isOfLocation(key)) like.labels[key] = value;
  }
  return like;
}

/// How the waves go.
struct Pace {
  int64_t surge = 0;
  /// All old nodes are cordoned at the start, so that no pod moves twice. Otherwise their free room is used meanwhile.
  bool cordonsAll = true;
};

class Replacement {
 public:
  Replacement(const Snapshot& snapshot, const ReplaceQuestion& question)
      : question_(question), model_(snapshot), order_(model_) {
    for (const std::string& name : nodesCalled(snapshot, question.nodes)) {
      old_.push_back(model_.cluster().find(name).value());
      pods_ += std::ssize(model_.evictableOn(old_.back()));
    }
    // The emptiest go first, because each wave leaves a new node's room for the next.
    std::map<NodeId, double> loads;
    for (const NodeId node : old_) {
      for (const Pod* pod : model_.evictableOn(node)) loads[node] += order_.sizeOf(*pod);
    }
    std::ranges::stable_sort(old_, {}, [&](NodeId node) { return loads[node]; });
    for (const NodeId node : old_) addTemplateFor(model_.cluster().node(node));
  }

  StepPlan run() {
    Holds holds(model_, plan_.gaps);
    for (const NodeId node : old_) {
      for (Reason& hold : holds.ofDrain(node)) {
        if (std::ranges::count(plan_.blockers, hold) == 0) plan_.blockers.push_back(std::move(hold));
      }
    }
    plan_.lowerBound.surge = 0;
    const std::optional<Pace> pace = leastSurge();
    if (pace) checkReserves(*pace);
    if (pace && plan_.blockers.empty()) {
      writeSteps(model_.snapshot(), procedureAt(*pace), model_.pending(), plan_);
      plan_.surge = pace->surge;
      plan_.trials = trialsFor(pods_, Care::Full);
    } else if (std::ranges::all_of(plan_.blockers, isUnsure)) {
      doubtNoIfUnsure(plan_.blockers, plan_.gaps);
    }
    return std::move(plan_);
  }

 private:
  static bool isUnsure(const Reason& it) {
    return it.code == reason::kDependsOnChoice || it.code == reason::kUnknownScheduler;
  }

  void addTemplateFor(const Node& old) {
    Node like = question_.like ? inZoneOf(*question_.like, old) : old;
    if (templates_.empty()) {
      templates_.emplace_back(model_.snapshot(), std::move(like), std::span<const Workload>(), plan_.gaps);
    } else {
      templates_.emplace_back(model_.snapshot(), std::move(like), templates_.front());
    }
  }

  /// The script evicts the pods that the plan names in the plan's order, and then those that have come since.
  std::optional<Failure> drain(Trial& trial, std::span<const NodeId> wave) const {
    std::vector<const Pod*> pods;
    for (const NodeId node : wave) std::ranges::copy(trial.model().evictableOn(node), std::back_inserter(pods));
    order_.sort(pods);
    const auto newcomers =
        std::stable_partition(pods.begin(), pods.end(), [](const Pod* pod) { return !pod->node.empty(); });
    if (trial.seed() > 0) std::shuffle(newcomers, pods.end(), std::mt19937(trial.seed()));
    for (const Pod* pod : pods) {
      if (std::optional<Failure> failure = trial.evict(*pod)) return failure;
    }
    return std::nullopt;
  }

  std::optional<Failure> takeSteps(Trial& trial, Pace pace) const {
    const size_t waveSize = std::max<int64_t>(pace.surge, 1);
    ByName<int64_t> numbers;
    for (size_t first = 0; first < old_.size(); first += waveSize) {
      const std::span<const NodeId> wave = std::span(old_).subspan(first, std::min(waveSize, old_.size() - first));
      const auto addNewNodes = [&] {
        for (size_t i = first; i < first + wave.size(); ++i)
          trial.add(templates_[i], numbers.try_emplace(templates_[i].like().name, 1).first->second);
      };
      trial.beginWave(static_cast<int64_t>(first / waveSize + 1));
      if (pace.surge > 0) addNewNodes();
      if (first == 0 || !pace.cordonsAll) {
        for (const NodeId node : pace.cordonsAll ? std::span(old_) : wave) trial.cordon(node);
      }
      if (first == 0) {
        if (std::vector<Failure> failures = trial.startThoseAboutTo(); !failures.empty()) return failures.front();
      }
      if (std::optional<Failure> failure = drain(trial, wave)) return failure;
      for (const NodeId node : wave) trial.remove(node);
      if (pace.surge == 0) addNewNodes();
    }
    return std::nullopt;
  }

  Procedure procedureAt(Pace pace) const {
    return [this, pace](Trial& trial) { return takeSteps(trial, pace); };
  }

  std::optional<Pace> paceWith(int64_t surge) {
    for (const bool cordonsAll : {true, false}) {
      const Pace pace{surge, cordonsAll};
      lastFailure_ = firstFailure(model_, procedureAt(pace), trialsFor(pods_, Care::Full), model_.pending());
      if (!lastFailure_) return pace;
    }
    return std::nullopt;
  }

  std::optional<Pace> leastSurge() {
    const int64_t all = std::ssize(old_);
    int64_t surge = std::min(question_.minSurge, all);
    int64_t tooLittle = surge - 1;
    std::optional<Pace> best = paceWith(surge);
    while (!best && surge < all) {
      tooLittle = std::exchange(surge, std::clamp<int64_t>(2 * surge, 1, all));
      best = paceWith(surge);
    }
    if (!best) {
      plan_.blockers.push_back(lastFailure_.value().asReason());
      return std::nullopt;
    }
    while (best->surge - tooLittle > 1) {
      const int64_t middle = (best->surge + tooLittle) / 2;
      if (const std::optional<Pace> pace = paceWith(middle)) {
        best = pace;
      } else {
        tooLittle = middle;
      }
    }
    if (best->surge > 0 && !hasRoomToDrainOne()) plan_.lowerBound.surge = 1;
    return best;
  }

  /// Without a surge, some node must be drained into what is free today.
  bool hasRoomToDrainOne() {
    return std::ranges::any_of(old_, [&](NodeId node) {
      Trial trial(model_, 0, {});
      trial.cordon(node);
      return !drain(trial, {&node, 1});
    });
  }

  void checkReserves(Pace pace) {
    const Reserves reserves(model_.snapshot(), "", plan_.gaps);
    Trial trial(model_, 0, model_.pending());
    takeSteps(trial, pace);
    if (const std::optional<Shortage> shortage = reserves.shortageAfter(trial))
      plan_.blockers.push_back(shortage->reason);
  }

  const ReplaceQuestion& question_;
  ClusterModel model_;
  const EvictionOrder order_;
  NodeSet old_;
  std::deque<NodeTemplate> templates_;  ///< One for each of `old_`.
  int64_t pods_ = 0;
  std::optional<Failure> lastFailure_;
  StepPlan plan_;
};

}  // namespace

StepPlan replace(const Snapshot& snapshot, const ReplaceQuestion& question) {
  return Replacement(snapshot, question).run();
}

}  // namespace allot::plans
