#include "core/plans/room/room.h"

#include <fmt/core.h>

#include "core/model/notice_codes.h"
#include "core/plans/reserves.h"
#include "core/plans/room/victim_search.h"

namespace allot::plans {
namespace {

class RoomMaker {
 public:
  /// With `meetsRivals`, the other Pending pods take whatever room they can get.
  RoomMaker(const Snapshot& snapshot, std::vector<const Pod*> pods, bool meetsRivals)
      : model_(snapshot), search_(snapshot, plan_.gaps), pods_(std::move(pods)) {
    EvictionOrder(model_).sort(pods_);
    for (const Pod* other : model_.pending()) {
      if (std::ranges::count(pods_, other) > 0) continue;
      const auto isSibling = [&](const Pod* pod) { return pod->owner == other->owner && areAlike(*pod, *other); };
      if (std::ranges::any_of(pods_, isSibling)) {
        plan_.gaps.warn(
            {notice::kRoomTaken, std::nullopt, "another Pending pod of its workload may get the room instead"});
      } else if (meetsRivals) {
        rivals_.push_back(other);
      }
    }
  }

  bool hasRivals() const { return !rivals_.empty(); }

  StepPlan run() {
    for (const Pod* pod : pods_) {
      if (!pod->scheduling.gates.empty()) {
        plan_.blockers.emplace_back(reason::kGated, pod->ref().key(),
                                    "a scheduling gate holds it, and no eviction lifts that");
        return std::move(plan_);
      }
      ++wanted_;
      if (!search_.makeRoomFor(*pod, [this](const Evictions& evictions) { return holds(evictions, Care::Quick); }))
        return refuse(*pod);
    }
    if (!holds(search_.evictions(), Care::Full)) return refuse(*pods_.back());
    checkReserves();
    if (plan_.blockers.empty()) describe();
    return std::move(plan_);
  }

 private:
  std::optional<Failure> startWanted(Trial& trial) const {
    std::optional<Failure> first;
    for (const Pod* pod : std::span(pods_).first(wanted_)) {
      std::optional<Failure> failure = trial.start(*pod);
      if (!first) first = std::move(failure);
    }
    return first;
  }

  std::optional<Failure> takeSteps(Trial& trial, const Evictions& evictions, bool cordons) const {
    for (const Pod* pod : pods_) trial.plane().adopt(*pod);
    // Each pod is tried as soon as room has come free.
    std::optional<Failure> waiting = startWanted(trial);
    for (const Pod* pod : trial.model().aboutToStart()) {
      if (std::ranges::count(pods_, pod) == 0 && hasRivals()) trial.start(*pod);
    }
    if (cordons) std::ranges::for_each(evictions.cleared, [&](NodeId node) { trial.cordon(node); });
    for (const Pod* victim : evictions.pods) {
      if (std::optional<Failure> failure = trial.evict(*victim)) return failure;
      waiting = startWanted(trial);
    }
    if (!cordons) return waiting;
    for (const NodeId node : evictions.cleared) trial.uncordon(node);
    return startWanted(trial);
  }

  Procedure procedureOf(const Evictions& evictions) const {
    return [this, &evictions](Trial& trial) { return takeSteps(trial, evictions, cordons_); };
  }

  uint32_t trialsOf(const Evictions& evictions, Care care) const {
    return trialsFor(std::ssize(evictions.pods) * static_cast<int64_t>(wanted_ + 1), care);
  }

  /// It cordons nodes only where an evicted pod could otherwise take the room back.
  bool holds(const Evictions& evictions, Care care) {
    for (const bool cordons : {false, true}) {
      cordons_ = cordons;
      lastFailure_ = firstFailure(model_, procedureOf(evictions), trialsOf(evictions, care), rivals_);
      if (!lastFailure_) return true;
    }
    return false;
  }

  StepPlan refuse(const Pod& pod) {
    plan_.blockers.emplace_back(reason::kStaysPending, pod.ref().key(),
                                "no evictions make room for it: " + formatReasons(search_.whyNoNode(pod)));
    if (lastFailure_) plan_.blockers.push_back(lastFailure_->asReason());
    doubtNoIfUnsure(plan_.blockers, plan_.gaps);
    if (search_.wasCutShort()) {
      plan_.gaps.note(
          {notice::kSearchCutShort, pod.ref(), "there are too many ways to combine evictions to try them all"});
      plan_.gaps.doubtNo();
    }
    return std::move(plan_);
  }

  void checkReserves() {
    if (search_.evictions().pods.empty()) return;
    const Reserves reserves(model_.snapshot(), "", plan_.gaps);
    Trial trial(model_, 0, rivals_);
    takeSteps(trial, search_.evictions(), cordons_);
    if (const std::optional<Shortage> shortage = reserves.shortageAfter(trial))
      plan_.blockers.push_back(shortage->reason);
  }

  void describe() {
    const Evictions& evictions = search_.evictions();
    writeSteps(model_.snapshot(), procedureOf(evictions), rivals_, plan_);
    plan_.trials = trialsOf(evictions, Care::Full);
    plan_.lowerBound.evictions = search_.fewestForFirstPod();
    for (const Pod* pod : pods_) plan_.starts.push_back(pod->key());
    for (const NodeId node : cordons_ ? evictions.cleared : std::set<NodeId>())
      plan_.uncordon.push_back(model_.cluster().node(node).name);
  }

  StepPlan plan_;
  ClusterModel model_;
  VictimSearch search_;
  std::vector<const Pod*> pods_;
  size_t wanted_ = 0;  ///< So many of `pods_` must get a node, as far as the search has come.
  std::vector<const Pod*> rivals_;
  bool cordons_ = false;
  std::optional<Failure> lastFailure_;
};

}  // namespace

StepPlan makeRoom(const Snapshot& snapshot, const std::vector<const Pod*>& pods) {
  RoomMaker amongRivals(snapshot, pods, true);
  StepPlan plan = amongRivals.run();
  if (plan.works || !amongRivals.hasRivals()) return plan;

  StepPlan alone = RoomMaker(snapshot, pods, false).run();
  if (!alone.works) return plan;
  alone.gaps.note({notice::kDependsOnOrder, std::nullopt, "other Pending pods may take the room first"});
  return alone;
}

}  // namespace allot::plans
