#include "core/scaling/forecast.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

#include "core/admission/admit.h"
#include "core/admission/quota.h"
#include "core/model/notice_codes.h"
#include "core/placement/caveats.h"
#include "core/placement/node_template.h"
#include "core/placement/plan.h"
#include "core/placement/policy_scheduler.h"
#include "core/placement/scale_in.h"
#include "core/scaling/timeline.h"

namespace allot {
namespace {

/// A workload that some schedule scales, as the forecast has it so far.
struct ScaledWorkload {
  Pod prototype;
  const Policy* policy = nullptr;
  int64_t replicas = 0;
  std::vector<const Pod*> running;  ///< Within one subset, the last is scaled in first.
  std::vector<const Pod*> pending;
  std::vector<const Pod*> unused;  ///< Copies of the prototype that were scaled in, and can be used again.
  Decision firstPending;
  std::optional<Reason> quotaRefusal;
  int64_t deletionsAtLastTry = -1;

  int64_t pods() const { return std::ssize(running) + std::ssize(pending); }
};

/// The kind of node that an autoscaler would best add.
struct BestNode {
  int64_t podsPerNode = 0;
  std::string name;
};

/// Whether a new node like the one with this obstacle would have it too.
bool wouldRecurOnNewNode(const Obstacle& obstacle) {
  return obstacle.plugin.isStatic && obstacle.reason.code != reason::kUnschedulable;
}

class Forecaster {
 public:
  Forecaster(const Snapshot& snapshot, Gaps& gaps)
      : snapshot_(snapshot),
        gaps_(gaps),
        targets_(snapshot, gaps),
        simulation_(snapshot, gaps),
        scheduler_(snapshot, gaps, simulation_),
        quotas_(snapshot, gaps) {
    for (const Schedule& schedule : snapshot.all<Schedule>().notingGap(gaps)) {
      const TargetRef* target = targets_.workloadBehind(schedule);
      if (target == nullptr) continue;
      const auto [entry, isNew] = workloads_.try_emplace(keyOf(schedule.meta.ns, *target));
      std::optional<ScaledWorkload>& workload = entry->second;
      if (isNew) workload = load(schedule.meta.ns, *target);
      if (workload) workloadOf_[&schedule] = &*workload;
    }
    for (auto& [key, workload] : workloads_) {
      if (workload) scaleOut(*workload);
    }
  }

  /// Plays the firings of one second. All that scale in go first, then pods that were Pending get the room, and only
  /// then do the others scale out.
  void play(std::vector<Firing> firings, std::vector<FiringForecast>& results) {
    std::erase_if(firings, [](const Firing& firing) { return !firing.skipReason.empty(); });
    std::vector<std::pair<ScaledWorkload*, int64_t>> sizes;
    for (const Firing& firing : firings) {
      ScaledWorkload* workload = workloadOf(firing);
      if (workload != nullptr && firing.after.replicas) sizes.emplace_back(workload, *firing.after.replicas);
    }
    for (const auto& [workload, replicas] : sizes) scaleIn(*workload, replicas);
    for (ScaledWorkload* workload : std::vector(shortOfPods_)) scaleOut(*workload);
    for (const auto& [workload, replicas] : sizes) {
      workload->replicas = replicas;
      scaleOut(*workload);
    }
    for (Firing& firing : firings) {
      const ScaledWorkload* workload = workloadOf(firing);
      FiringForecast& result = results.emplace_back(FiringForecast{std::move(firing)});
      if (workload != nullptr) describe(*workload, result);
    }
  }

  int64_t moves() const { return moves_; }
  const Notices& notices() const { return notices_; }

 private:
  ScaledWorkload* workloadOf(const Firing& firing) const {
    ScaledWorkload* const* found = lookup(workloadOf_, firing.schedule);
    return found == nullptr ? nullptr : *found;
  }

  /// Empty where neither the workload's template nor any of its pods is known.
  std::optional<ScaledWorkload> load(const std::string& ns, const TargetRef& target) {
    const Workload* object = targets_.findWorkload(ns, target);
    std::vector<const Pod*> pods =
        existingPods(snapshot_, object != nullptr ? *object : workloadNamed(ns, {target.kind, target.name}));
    if (object == nullptr && pods.empty()) return std::nullopt;

    Notices notes;
    ScaledWorkload workload{object != nullptr ? admit(object->tasks.front().podTemplate, snapshot_, gaps_, notes)
                                              : replacementOf(*pods.front())};
    workload.policy = scheduler_.policyFor(workload.prototype);
    noteUnmodelled(workload.prototype, notes);
    if (quotas_.hasScoped(ns)) {
      notes.push_back({notice::kNotModelled, std::nullopt,
                       "its namespace has a ResourceQuota with scopes, which Allot doesn't model"});
    }
    for (const Notice& note : notes) notices_.push_back(attributedTo({target.kind, ns, target.name}, note));

    workload.replicas = targets_.replicasOf(ns, target).value_or(std::ssize(pods));
    sortForScaleIn(snapshot_, workload.prototype.owner, workload.policy, pods);
    std::reverse(pods.begin(), pods.end());
    for (const Pod* pod : pods) {
      const std::optional<Decision> place = scheduler_.placeOf(*pod);
      std::vector<const Pod*>& list = place && place->node ? workload.running : workload.pending;
      list.push_back(pod);
    }
    scaleIn(workload, workload.replicas);
    return workload;
  }

  std::optional<size_t> subsetOfPod(const Pod& pod) const {
    const std::optional<Decision> place = scheduler_.placeOf(pod);
    return place ? place->subset : std::nullopt;
  }

  /// Sorts the running pods so that the one with the lowest deletion cost is last. See `deletionCosts`.
  void sortByDeletionCost(ScaledWorkload& workload) const {
    if (workload.policy == nullptr || !followsDeletionCost(workload.prototype.owner)) return;
    std::map<size_t, int64_t> podsInSubset;
    std::vector<std::pair<std::tuple<bool, double, size_t>, const Pod*>> ranked;
    for (const Pod* pod : workload.running) {
      const std::optional<size_t> subset = subsetOfPod(*pod);
      const bool neverPlacedByPolicy = !pod->planned && !pod->scheduling.assignment;
      double dueAt = 0;
      if (subset && workload.policy->keepRatio) {
        dueAt = static_cast<double>(++podsInSubset[*subset]) / shareOf(*workload.policy, *subset);
      }
      ranked.push_back({{neverPlacedByPolicy, dueAt, subset.value_or(SIZE_MAX)}, pod});
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    for (size_t i = 0; i < ranked.size(); ++i) workload.running[i] = ranked[i].second;
  }

  /// Does nothing to a workload that has no more than `replicas`.
  void scaleIn(ScaledWorkload& workload, int64_t replicas) {
    workload.replicas = std::min(workload.replicas, replicas);
    if (std::ssize(workload.running) > replicas) sortByDeletionCost(workload);
    while (workload.pods() > replicas) {
      std::vector<const Pod*>& list = workload.pending.empty() ? workload.running : workload.pending;
      const Pod* pod = list.back();
      list.pop_back();
      scheduler_.forget(*pod);
      quotas_.refund(*pod);
      if (pod->planned && pod->effective == workload.prototype.effective) workload.unused.push_back(pod);
      ++deletions_;
      ++moves_;
    }
  }

  const Pod* plannedCopyOf(const Pod& pod) {
    Pod& copy = plannedPods_.emplace_back(pod);
    copy.planned = true;
    return &copy;
  }

  void schedule(ScaledWorkload& workload, const Pod* pod) {
    Decision decision = scheduler_.schedule(*pod);
    ++moves_;
    if (decision.node) {
      workload.running.push_back(pod);
      return;
    }
    if (workload.pending.empty()) workload.firstPending = std::move(decision);
    workload.pending.push_back(pod);
  }

  /// Only a deletion can have made room for them.
  void retryPending(ScaledWorkload& workload) {
    if (workload.deletionsAtLastTry == deletions_) return;
    workload.deletionsAtLastTry = deletions_;
    const std::vector<const Pod*> pending = std::exchange(workload.pending, {});
    for (const Pod* pod : pending) scheduler_.forget(*pod);
    for (const Pod* pod : pending) schedule(workload, pod->planned ? pod : plannedCopyOf(replacementOf(*pod)));
  }

  /// Creates pods until the workload has its replicas, or a quota refuses one.
  void scaleOut(ScaledWorkload& workload) {
    const bool tooManyPods = workload.replicas > kMaxPlaced || std::ssize(plannedPods_) > 2 * kMaxPlaced;
    if (tooManyPods) moves_ = kMaxForecastMoves;  // That ends the forecast.
    retryPending(workload);
    while (workload.pods() < workload.replicas && moves_ < kMaxForecastMoves) {
      workload.quotaRefusal = quotas_.refusal(workload.prototype);
      if (workload.quotaRefusal) break;
      quotas_.charge(workload.prototype);
      if (workload.unused.empty()) workload.unused.push_back(plannedCopyOf(workload.prototype));
      schedule(workload, workload.unused.back());
      workload.unused.pop_back();
    }
    std::erase(shortOfPods_, &workload);
    if (std::ssize(workload.running) < workload.replicas) shortOfPods_.push_back(&workload);
  }

  /// How many of its Pending pods are beyond the policy's bounds. No number of nodes would help those.
  int64_t podsBeyondBounds(const ScaledWorkload& workload) const {
    if (workload.policy == nullptr || workload.pending.empty()) return 0;
    const int64_t total = scheduler_.splitOf(*workload.policy).all().total;
    int64_t beyond = total;
    for (const int64_t pods : idealSplit(*workload.policy, total)) beyond -= pods;
    return std::min(beyond, std::ssize(workload.pending));
  }

  const BestNode& bestNodeFor(const ScaledWorkload& workload) {
    const Subset* subset = workload.firstPending.chosenSubset();
    const auto [entry, isNew] = bestNodes_.try_emplace({&workload, subset});
    BestNode& best = entry->second;
    if (!isNew) return best;

    const Pod& pod = workload.prototype;
    const Diagnosis diagnosis = simulation_.diagnose({pod, scheduler_.constraintsFor(pod, subset)});
    const auto obstacles = diagnosis.obstacles();
    for (size_t i = 0; i < obstacles.size(); ++i) {
      if (std::ranges::any_of(obstacles[i], wouldRecurOnNewNode)) continue;
      const Node& node = simulation_.cluster().node(diagnosis.nodes()[i]);
      const int64_t pods = podsPerNewNode(snapshot_, node, pod);
      if (pods > best.podsPerNode) best = {pods, node.name};
    }
    return best;
  }

  void describe(const ScaledWorkload& workload, FiringForecast& result) {
    result.running = std::ssize(workload.running);
    result.pending = workload.replicas - result.running;
    if (workload.policy != nullptr) {
      for (const Pod* pod : workload.running) {
        const std::optional<Decision> place = scheduler_.placeOf(*pod);
        if (place && place->subset) ++result.subsets[std::string(place->subsetName())];
      }
    }

    const int64_t beyondBounds = podsBeyondBounds(workload);
    if (!workload.pending.empty()) result.reasons = workload.firstPending.reasons;
    if (beyondBounds > 0) {
      const std::string& policy = workload.policy->meta.name;
      result.reasons[{reason::kPolicyFull, policy, fmt::format("the subsets of ResourcePolicy {} are full", policy)}] =
          0;
    }
    if (workload.pods() < workload.replicas && workload.quotaRefusal) result.reasons[*workload.quotaRefusal] = 0;

    const int64_t needingNodes = std::ssize(workload.pending) - beyondBounds;
    if (needingNodes > 0) {
      const BestNode& best = bestNodeFor(workload);
      if (best.podsPerNode > 0) result.nodesNeeded = (needingNodes + best.podsPerNode - 1) / best.podsPerNode;
      result.like = best.name;
    }
    if (result.pending == 0) {
      result.verdict = Verdict::Fits;
      result.nodesNeeded = 0;
    } else {
      result.verdict = result.pending == needingNodes ? Verdict::NeedsNodes : Verdict::CantFit;
    }
  }

  const Snapshot& snapshot_;
  Gaps& gaps_;
  ScaleTargets targets_;
  Simulation simulation_;
  PolicyScheduler scheduler_;
  QuotaUsage quotas_;
  Notices notices_;
  ByName<std::optional<ScaledWorkload>> workloads_;
  std::map<const Schedule*, ScaledWorkload*> workloadOf_;
  std::vector<ScaledWorkload*> shortOfPods_;  ///< Those that have fewer running pods than replicas.
  std::deque<Pod> plannedPods_;
  std::map<std::pair<const ScaledWorkload*, const Subset*>, BestNode> bestNodes_;
  int64_t moves_ = 0;
  int64_t deletions_ = 0;
};

}  // namespace

std::string_view nameOf(Verdict verdict) {
  return std::array{"fits", "needs-nodes", "cant-fit", "unknown"}.at(static_cast<size_t>(verdict));
}

Forecast forecast(const Snapshot& snapshot, const Zone& zone, Time from, Time until) {
  Forecast result;
  Gaps gaps;
  if (snapshot.all<Schedule>().notingGap(gaps).empty()) {
    gaps.addTo(result.notices);
    return result;
  }
  Timeline timeline(snapshot, zone, from);
  Forecaster forecaster(snapshot, gaps);
  int64_t played = 0;
  for (auto firings = timeline.next(until); result.complete && !firings.empty(); firings = timeline.next(until)) {
    const size_t completeResults = result.prospects.size();
    played += std::ssize(firings);
    forecaster.play(std::move(firings), result.prospects);
    result.complete = played <= kMaxForecastFirings && forecaster.moves() < kMaxForecastMoves;
    if (!result.complete) result.prospects.resize(completeResults);
  }
  result.notices = forecaster.notices();
  for (const Notice& notice : timeline.notices()) result.notices.push_back(notice);
  gaps.addTo(result.notices);
  return result;
}

}  // namespace allot
