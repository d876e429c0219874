#include "core/scaling/forecast.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/model/kinds/templates.h"
#include "core/model/notice_codes.h"
#include "core/placement/scale_in.h"
#include "core/placement/what_if/node_template.h"
#include "core/placement/what_if/plan.h"
#include "core/scaling/scaled_workload.h"
#include "core/scaling/timeline.h"

namespace allot {
namespace {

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
        plane_(snapshot, simulation_, gaps) {
    for (const Schedule& schedule : snapshot.all<Schedule>().notingGap(gaps)) {
      const TargetRef* target = targets_.workloadBehind(schedule);
      if (target == nullptr) continue;
      const auto [entry, isNew] = workloads_.try_emplace(keyOf(schedule.meta.ns, *target));
      std::optional<ScaledWorkload>& workload = entry->second;
      if (isNew) load(schedule.meta.ns, *target, workload);
      if (workload) workloadOf_[&schedule] = &*workload;
    }
    plane_.queueOtherPendingPods();
    for (auto& [key, workload] : workloads_) {
      if (workload) scaleOut(*workload, workload->replicas());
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
    for (const auto& [workload, replicas] : sizes) workload->scaleIn(replicas);
    for (ScaledWorkload* workload : std::vector(shortOfPods_)) scaleOut(*workload, workload->replicas());
    for (const auto& [workload, replicas] : sizes) scaleOut(*workload, replicas);
    startVictims();
    for (Firing& firing : firings) {
      const ScaledWorkload* workload = workloadOf(firing);
      FiringForecast& result = results.emplace_back(FiringForecast{std::move(firing)});
      if (workload != nullptr) describe(*workload, result);
    }
  }

  bool isPastLimit() const { return hasTooManyPods_ || plane_.attempts() + plane_.deletions() >= kMaxForecastMoves; }
  const Notices& notices() const { return notices_; }

 private:
  ScaledWorkload* workloadOf(const Firing& firing) const {
    ScaledWorkload* const* found = lookup(workloadOf_, firing.schedule);
    return found == nullptr ? nullptr : *found;
  }

  /// Leaves `loaded` empty where neither the workload's template nor any of its pods is known.
  void load(const std::string& ns, const TargetRef& target, std::optional<ScaledWorkload>& loaded) {
    const Workload* object = targets_.findWorkload(ns, target);
    std::vector<Workload> resolved{object != nullptr ? *object : workloadNamed(ns, {target.kind, target.name})};
    if (resolved.front().workloadRef) resolveWorkloadRefs(snapshot_, resolved, gaps_);
    Workload& workload = resolved.front();
    const std::vector<const Pod*> pods = plane_.podsOf(workload);
    if (workload.tasks.empty() && pods.empty()) return;
    if (workload.tasks.empty()) workload.tasks.push_back({"", {*pods.front()}});

    Notices notes;
    loaded.emplace(plane_, workload, pods, targets_.replicasOf(ns, target).value_or(std::ssize(pods)), notes);
    for (const Notice& note : notes) notices_.push_back(attributedTo({target.kind, ns, target.name}, note));
  }

  void noteIfShort(ScaledWorkload& workload) {
    std::erase(shortOfPods_, &workload);
    if (std::ssize(workload.running()) < workload.replicas()) shortOfPods_.push_back(&workload);
  }

  void scaleOut(ScaledWorkload& workload, int64_t replicas) {
    if (replicas > kMaxPlaced || plane_.podsMade() > 2 * kMaxPlaced) hasTooManyPods_ = true;
    if (isPastLimit()) return;
    const int64_t preemptions = plane_.preemptions();
    const size_t victims = plane_.victims().size();
    workload.scaleOut(replicas);
    noteIfShort(workload);
    if (plane_.preemptions() == preemptions) return;

    for (size_t i = victims; i < plane_.victims().size(); ++i)
      waitingVictims_.emplace_back(&workload, plane_.victims()[i]);
    for (auto& [key, other] : workloads_) {
      if (other && other->noticePreemptions()) noteIfShort(*other);
    }
  }

  void startVictims() {
    for (auto& [preemptor, victim] : waitingVictims_) plane_.start({&victim, 1});
    std::erase_if(waitingVictims_, [](const auto& entry) { return !entry.second->waiting(); });
  }

  /// The first pod that the workload has preempted and that still has no node. Null where there is none.
  const Replica* strandedVictimOf(const ScaledWorkload& workload) const {
    for (const auto& [preemptor, victim] : waitingVictims_) {
      if (preemptor == &workload && !victim->isExpendable()) return victim;
    }
    return nullptr;
  }

  /// How many of its Pending pods are beyond the policy's bounds. No number of nodes would help those.
  int64_t podsBeyondBounds(const ScaledWorkload& workload) {
    if (workload.policy() == nullptr || workload.pending().empty()) return 0;
    const int64_t total = plane_.scheduler().splitOf(*workload.policy()).all().total;
    int64_t beyond = total;
    for (const int64_t pods : idealSplit(*workload.policy(), total)) beyond -= pods;
    return std::min(beyond, std::ssize(workload.pending()));
  }

  const BestNode& bestNodeFor(const ScaledWorkload& workload) {
    const Subset* subset = workload.pending().front()->decision.chosenSubset();
    const auto [entry, isNew] = bestNodes_.try_emplace({&workload, subset});
    BestNode& best = entry->second;
    if (!isNew) return best;

    const Pod& pod = *workload.pending().front()->pod;
    const Diagnosis diagnosis = simulation_.diagnose({pod, plane_.scheduler().constraintsFor(pod, subset)});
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
    result.constraints = workload.prototype().constraints;
    result.requests = workload.prototype().effective;
    result.running = std::ssize(workload.running());
    result.pending = workload.replicas() - result.running;
    if (workload.policy() != nullptr) {
      for (const Replica* replica : workload.running()) {
        if (replica->decision.subset) ++result.subsets[std::string(replica->decision.subsetName())];
      }
    }

    const int64_t beyondBounds = podsBeyondBounds(workload);
    if (!workload.pending().empty()) result.reasons = workload.pending().front()->decision.reasons;
    if (beyondBounds > 0) {
      const std::string& policy = workload.policy()->meta.name;
      result.reasons[{reason::kPolicyFull, policy, fmt::format("the subsets of ResourcePolicy {} are full", policy)}] =
          0;
    }
    result.reasons.insert(workload.refusals().begin(), workload.refusals().end());

    const int64_t needingNodes = std::ssize(workload.pending()) - beyondBounds;
    if (needingNodes > 0) {
      const BestNode& best = bestNodeFor(workload);
      if (best.podsPerNode > 0) result.nodesNeeded = (needingNodes + best.podsPerNode - 1) / best.podsPerNode;
      result.like = best.name;
    }
    if (const Replica* victim = strandedVictimOf(workload); victim != nullptr && result.pending == 0) {
      const std::string key = victim->original->key();
      result
          .reasons[{reason::kVictimPending, key, fmt::format("it preempts {}, whose replacement stays Pending", key)}] =
          0;
      result.verdict = FiringVerdict::NeedsNodes;
    } else if (result.pending == 0) {
      result.verdict = FiringVerdict::Fits;
      result.nodesNeeded = 0;
    } else {
      result.verdict = result.pending == needingNodes ? FiringVerdict::NeedsNodes : FiringVerdict::CantFit;
    }
  }

  const Snapshot& snapshot_;
  Gaps& gaps_;
  ScaleTargets targets_;
  Simulation simulation_;
  ControlPlane plane_;
  Notices notices_;
  ByName<std::optional<ScaledWorkload>> workloads_;
  std::map<const Schedule*, ScaledWorkload*> workloadOf_;
  std::vector<ScaledWorkload*> shortOfPods_;  ///< Those that have fewer running pods than replicas.
  std::vector<std::pair<const ScaledWorkload*, Replica*>> waitingVictims_;  ///< Each with its preemptor.
  std::map<std::pair<const ScaledWorkload*, const Subset*>, BestNode> bestNodes_;
  bool hasTooManyPods_ = false;
};

}  // namespace

std::string_view nameOf(FiringVerdict verdict) {
  return std::array{"fits", "needs-nodes", "cant-fit", "unknown"}.at(static_cast<size_t>(verdict));
}

Forecast forecast(const Snapshot& snapshot, const Zone& zone, Time from, Time until) {
  Forecast result;
  Gaps& gaps = result.gaps;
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
    result.complete = played <= kMaxForecastFirings && !forecaster.isPastLimit();
    if (!result.complete) result.prospects.resize(completeResults);
  }
  result.notices = forecaster.notices();
  for (const Notice& notice : timeline.notices()) result.notices.push_back(notice);
  gaps.addTo(result.notices);
  return result;
}

}  // namespace allot
