#include "core/scaling/forecast.h"

#include <array>
#include <list>

#include "core/admission/admit.h"
#include "core/admission/quota.h"
#include "core/model/notice_codes.h"
#include "core/placement/placer.h"
#include "core/placement/plan.h"
#include "core/placement/scale_in.h"
#include "core/scaling/timeline.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// A scheduled workload as the forecast has it so far.
struct Fleet {
  std::optional<Pod> model;
  const Policy* policy = nullptr;
  int64_t wanted = 0;
  std::vector<const Pod*> running;  ///< The last is scaled in first, among those of one subset.
  std::vector<const Pod*> waiting;
  std::vector<const Pod*> spare;  ///< Copies of the model that are not in use.
  Decision stuck;                 ///< Of the first that waits.
  std::optional<Reason> refusal;
  int64_t triedAt = -1;

  int64_t size() const { return std::ssize(running) + std::ssize(waiting); }
};

/// How many of the pod an empty node like this one holds beside its DaemonSets.
int64_t roomOn(const Snapshot& snapshot, const Node& node, const Pod& pod) {
  Amounts free = node.allocatable;
  free.emplace(kPods, Amount(110));
  for (const Pod* resident : snapshot.podsOn(node.name)) {
    if (!resident->isDaemonOrStatic() || resident->finished()) continue;
    for (const auto& [resource, amount] : resident->effective->requests) free[resource] = free[resource] - amount;
    free["pods"] = free["pods"] - Amount(1);
  }
  const auto shunsItself = [&](const PodAffinityTerm& term) {
    return term.selector && matches(*term.selector, pod.labels);
  };
  int64_t room = pod.constraints->hostPorts.empty() && std::ranges::none_of(pod.constraints->antiAffinity, shunsItself)
                     ? free["pods"].value
                     : 1;
  for (const auto& [resource, amount] : pod.effective->requests) {
    if (amount > Amount()) room = std::min(room, amountIn(free, resource).value / amount.value);
  }
  return room;
}

class Rehearsal {
 public:
  Rehearsal(const Snapshot& snapshot, Gaps& gaps)
      : snapshot_(snapshot),
        gaps_(gaps),
        targets_(snapshot, gaps),
        placer_(snapshot, gaps, Strategy::LeastRequested),
        quotas_(snapshot, gaps) {
    for (const Schedule& schedule : snapshot.all<Schedule>().notingGap(gaps)) {
      const TargetRef* target = targets_.workloadBehind(schedule);
      if (target == nullptr) continue;
      const auto [at, isNew] = fleets_.try_emplace(keyOf(schedule.meta.ns, *target));
      if (isNew) enlist(at->second, schedule.meta.ns, *target);
      if (at->second.model) fleetOf_[&schedule] = &at->second;
    }
    for (auto& entry : fleets_) grow(entry.second);
  }

  /// The firings of one second. Room is given back first, and taken after.
  void play(std::vector<Firing> firings, std::vector<FiringForecast>& prospects) {
    const auto each = [&](const auto& act) {
      for (const Firing& firing : firings) {
        if (auto* fleet = lookup(fleetOf_, firing.schedule); fleet != nullptr && firing.skipReason.empty())
          act(**fleet, firing);
      }
    };
    each([&](Fleet& fleet, const Firing& firing) { shrink(fleet, *firing.after.replicas); });
    // Pods that are Pending already get the room before new ones do.
    for (Fleet* fleet : std::vector(short_)) grow(*fleet);
    each([&](Fleet& fleet, const Firing& firing) {
      fleet.wanted = *firing.after.replicas;
      grow(fleet);
    });
    for (Firing& firing : firings) {
      if (!firing.skipReason.empty()) continue;
      auto* fleet = lookup(fleetOf_, firing.schedule);
      FiringForecast& prospect = prospects.emplace_back(FiringForecast{std::move(firing)});
      if (fleet != nullptr) judge(**fleet, prospect);
    }
  }

  int64_t moves() const { return moves_; }
  Notices notices;

 private:
  void enlist(Fleet& fleet, const std::string& ns, const TargetRef& target) {
    const Workload* workload = targets_.findWorkload(ns, target);
    std::vector<const Pod*> pods =
        existingPods(snapshot_, workload != nullptr ? *workload : workloadNamed(ns, {target.kind, target.name}));
    if (workload == nullptr && pods.empty()) return;
    Notices notes;
    fleet.model = workload != nullptr ? admit(workload->tasks.front().podTemplate, snapshot_, gaps_, notes)
                                      : replacementOf(*pods.front());
    fleet.policy = placer_.policyFor(*fleet.model);
    for (const auto& what : fleet.model->constraints->unmodelled)
      notes.push_back(
          {notice::kNotModelled, std::nullopt, fmt::format("it relies on {}, which Allot doesn't model", what)});
    if (quotas_.hasScoped(ns))
      notes.push_back({notice::kNotModelled, std::nullopt,
                       "its namespace has a ResourceQuota with scopes, which Allot doesn't model"});
    for (const Notice& note : notes) notices.push_back(attributedTo({target.kind, ns, target.name}, note));

    sortForScaleIn(snapshot_, fleet.model->owner, fleet.policy, pods);
    for (auto pod = pods.rbegin(); pod != pods.rend(); ++pod) {
      const auto seat = placer_.seatOf(**pod);
      (seat && seat->node ? fleet.running : fleet.waiting).push_back(*pod);
    }
    shrink(fleet, fleet.wanted = *targets_.replicasOf(ns, target));
  }

  /// As deletion costs would have it: those that the policy never placed, then by subset.
  void sortRunning(Fleet& fleet) const {
    if (fleet.policy == nullptr || !followsDeletionCost(fleet.model->owner)) return;
    std::map<std::optional<size_t>, int64_t> seats;
    std::vector<std::pair<std::tuple<bool, double, size_t>, const Pod*>> ranked;
    for (const Pod* pod : fleet.running) {
      const auto subset = placer_.seatOf(*pod)->subset;
      const bool byRatio = subset && fleet.policy->keepRatio;
      const double due = byRatio ? static_cast<double>(++seats[subset]) / shareOf(*fleet.policy, *subset) : 0;
      ranked.push_back({{!pod->planned && !pod->scheduling.assignment, due, subset.value_or(SIZE_MAX)}, pod});
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    for (size_t i = 0; i < ranked.size(); ++i) fleet.running[i] = ranked[i].second;
  }

  void shrink(Fleet& fleet, int64_t replicas) {
    fleet.wanted = std::min(fleet.wanted, replicas);
    if (std::ssize(fleet.running) > replicas) sortRunning(fleet);
    for (; fleet.size() > replicas; ++freed_, ++moves_) {
      auto& pods = fleet.waiting.empty() ? fleet.running : fleet.waiting;
      placer_.withdraw(*pods.back());
      quotas_.refund(*pods.back());
      if (pods.back()->planned && pods.back()->effective == fleet.model->effective) fleet.spare.push_back(pods.back());
      pods.pop_back();
    }
  }

  void place(Fleet& fleet, const Pod* pod) {
    Decision decision = placer_.place(*pod);
    (decision.node ? fleet.running : fleet.waiting).push_back(pod);
    if (!decision.node && fleet.waiting.size() == 1) fleet.stuck = std::move(decision);
    ++moves_;
  }

  const Pod* copyOf(const Pod& pod) {
    Pod& copy = pods_.emplace_back(pod);
    copy.planned = true;
    return &copy;
  }

  void grow(Fleet& fleet) {
    if (!fleet.model) return;
    if (fleet.wanted > kMaxPlaced || std::ssize(pods_) > 2 * kMaxPlaced) moves_ = kMaxForecastMoves;
    if (std::exchange(fleet.triedAt, freed_) != freed_) {
      const auto waiting = std::exchange(fleet.waiting, {});
      for (const Pod* pod : waiting) placer_.withdraw(*pod);
      for (const Pod* pod : waiting) place(fleet, pod->planned ? pod : copyOf(replacementOf(*pod)));
    }
    while (fleet.size() < fleet.wanted && moves_ < kMaxForecastMoves &&
           !(fleet.refusal = quotas_.refusal(*fleet.model))) {
      if (fleet.spare.empty()) fleet.spare.push_back(copyOf(*fleet.model));
      quotas_.charge(*fleet.model);
      place(fleet, fleet.spare.back());
      fleet.spare.pop_back();
    }
    std::erase(short_, &fleet);
    if (std::ssize(fleet.running) < fleet.wanted) short_.push_back(&fleet);
  }

  /// Those of its gated pods that no number of nodes would help.
  int64_t overBounds(const Fleet& fleet) const {
    if (fleet.policy == nullptr || fleet.waiting.empty()) return 0;
    int64_t over = placer_.splitOf(*fleet.policy).all().total;
    for (const int64_t pods : idealSplit(*fleet.policy, over)) over -= pods;
    return std::min(over, std::ssize(fleet.waiting));
  }

  void findNodes(const Fleet& fleet, int64_t pods, FiringForecast& prospect) {
    const Subset* subset = fleet.stuck.subset ? &fleet.policy->subsets[*fleet.stuck.subset] : nullptr;
    const auto [at, isNew] = roomiest_.try_emplace({&fleet, subset});
    const auto obstacles =
        isNew ? placer_.room().obstacles(*fleet.model, subset) : std::vector<std::vector<Obstacle>>();
    for (size_t i = 0; i < obstacles.size(); ++i) {
      const auto isOfItsKind = [](const Obstacle& it) {
        return it.kind < Obstacle::Kind::Ports && it.kind != Obstacle::Kind::Cordon;
      };
      const int64_t room =
          std::ranges::any_of(obstacles[i], isOfItsKind) ? 0 : roomOn(snapshot_, placer_.room().node(i), *fleet.model);
      if (room > at->second.first) at->second = {room, placer_.room().node(i).name};
    }
    const int64_t room = at->second.first;
    if (room > 0) prospect.nodesNeeded = (pods + room - 1) / room;
    prospect.like = at->second.second;
  }

  void judge(const Fleet& fleet, FiringForecast& prospect) {
    prospect.running = std::ssize(fleet.running);
    prospect.pending = fleet.wanted - prospect.running;
    for (size_t i = 0; fleet.policy != nullptr && i < fleet.running.size(); ++i) {
      if (const auto seat = placer_.seatOf(*fleet.running[i]); seat->subset)
        ++prospect.subsets[std::string(seat->subsetName())];
    }
    const int64_t bounded = overBounds(fleet), homeless = std::ssize(fleet.waiting) - bounded;
    if (!fleet.waiting.empty()) prospect.reasons = fleet.stuck.reasons;
    if (bounded > 0)
      prospect.reasons[{reason::kPolicyFull, fleet.policy->meta.name,
                        fmt::format("the subsets of ResourcePolicy {} are full", fleet.policy->meta.name)}] = 0;
    if (fleet.size() < fleet.wanted && fleet.refusal) prospect.reasons[*fleet.refusal] = 0;
    prospect.verdict = prospect.pending == 0          ? Verdict::Fits
                       : prospect.pending == homeless ? Verdict::NeedsNodes
                                                      : Verdict::CantFit;
    if (homeless > 0) findNodes(fleet, homeless, prospect);
    if (prospect.pending == 0) prospect.nodesNeeded = 0;
  }

  const Snapshot& snapshot_;
  Gaps& gaps_;
  ScaleTargets targets_;
  Placer placer_;
  QuotaUsage quotas_;
  ByName<Fleet> fleets_;
  std::map<const Schedule*, Fleet*> fleetOf_;
  std::vector<Fleet*> short_;  ///< Those with fewer pods running than wanted.
  std::list<Pod> pods_;
  std::map<std::pair<const Fleet*, const Subset*>, std::pair<int64_t, std::string>> roomiest_;
  int64_t moves_ = 0, freed_ = 0;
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
  Rehearsal rehearsal(snapshot, gaps);
  int64_t played = 0;
  for (auto firings = timeline.next(until); result.complete && !firings.empty(); firings = timeline.next(until)) {
    const size_t sound = result.prospects.size();
    played += std::ssize(firings);
    rehearsal.play(std::move(firings), result.prospects);
    result.complete = played <= kMaxForecastFirings && rehearsal.moves() < kMaxForecastMoves;
    if (!result.complete) result.prospects.resize(sound);
  }
  result.notices = timeline.notices();
  result.notices.insert(result.notices.begin(), rehearsal.notices.begin(), rehearsal.notices.end());
  gaps.addTo(result.notices);
  return result;
}

}  // namespace allot
