#include "core/scaling/scaled_workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/placement/controllers/deletion_order.h"
#include "core/placement/controllers/prototype.h"
#include "core/placement/scale_in.h"

namespace allot {
namespace {

std::optional<int64_t> ordinalOfReplica(const Replica* replica) { return ordinalOf(*replica->pod); }

}  // namespace

ScaledWorkload::ScaledWorkload(ControlPlane& plane, const Workload& workload, const std::vector<const Pod*>& pods,
                               int64_t replicas, Notices& notes)
    : plane_(plane),
      prototype_(prototypeOf(plane.snapshot(), workload, workload.tasks.front(), pods, plane.gaps(), notes).admitted),
      policy_(plane.scheduler().policyFor(prototype_.pod)),
      replicas_(replicas) {
  if (workload.meta.kind == "StatefulSet") firstOrdinal_ = workload.firstOrdinal;
  std::vector<Replica*> all;
  all.reserve(pods.size());
  for (const Pod* pod : pods) all.push_back(&plane.adopt(*pod));
  DeletionOrder(plane, prototype_.pod, all, 0).sort(all, {});
  for (Replica* replica : all) (replica->running() ? running_ : pending_).push_back(replica);
  scaleIn(replicas);
}

void ScaledWorkload::sortForScaleIn() {
  if (firstOrdinal_) {
    std::ranges::stable_sort(running_, {}, ordinalOfReplica);
    std::ranges::stable_sort(pending_, {}, ordinalOfReplica);
    return;
  }
  if (policy_ == nullptr || !followsDeletionCost(prototype_.pod.owner) || std::ssize(running_) <= replicas_) return;
  std::map<size_t, int64_t> podsInSubset;
  std::vector<std::pair<int64_t, Replica*>> byCost;
  for (Replica* replica : running_) {
    const std::optional<size_t> subset = replica->decision.subset;
    const bool placedByPolicy = !replica->holdsOriginal() || replica->original->scheduling.assignment;
    const PlaceInPolicy place{subset, subset ? ++podsInSubset[*subset] : 0, placedByPolicy};
    byCost.emplace_back(deletionCostOf(*policy_, place), replica);
  }
  std::ranges::stable_sort(byCost, std::greater(), &std::pair<int64_t, Replica*>::first);
  for (size_t i = 0; i < byCost.size(); ++i) running_[i] = byCost[i].second;
}

void ScaledWorkload::scaleIn(int64_t replicas) {
  replicas_ = std::min(replicas_, replicas);
  if (pods() >= replicas_) refusals_.clear();
  if (pods() > replicas_) sortForScaleIn();
  while (pods() > replicas_) {
    const bool goesByOrdinal = firstOrdinal_ && !pending_.empty() && !running_.empty();
    const bool takesRunning =
        goesByOrdinal ? ordinalOfReplica(running_.back()) > ordinalOfReplica(pending_.back()) : pending_.empty();
    std::vector<Replica*>& list = takesRunning ? running_ : pending_;
    Replica* replica = list.back();
    list.pop_back();
    plane_.remove(*replica);
    if (replica->original == nullptr) unused_.push_back(replica);
  }
}

Replica& ScaledWorkload::nextReplica() {
  const std::string name =
      firstOrdinal_ ? fmt::format("{}-{}", prototype_.pod.owner.name, *firstOrdinal_ + pods()) : "";
  if (unused_.empty() || (firstOrdinal_ && unused_.back()->pod->name != name)) return plane_.want(prototype_, name);
  Replica& replica = *unused_.back();
  unused_.pop_back();
  replica.state = Replica::State::Wanted;
  return replica;
}

void ScaledWorkload::scaleOut(int64_t replicas) {
  replicas_ = replicas;
  // Only a deletion can have made room for the pods that wait.
  if (std::exchange(deletionsAtLastTry_, plane_.deletions()) != plane_.deletions()) {
    plane_.start(pending_);
    std::ranges::copy_if(pending_, std::back_inserter(running_), &Replica::running);
    std::erase_if(pending_, [](const Replica* replica) { return !replica->waiting(); });
  }
  refusals_.clear();
  while (pods() < replicas_) {
    Replica* replica = &nextReplica();
    plane_.start({&replica, 1});
    if (replica->state == Replica::State::Wanted) {
      refusals_ = replica->decision.reasons;
      unused_.push_back(replica);
      return;
    }
    (replica->running() ? running_ : pending_).push_back(replica);
  }
}

bool ScaledWorkload::noticePreemptions() {
  std::ranges::copy_if(running_, std::back_inserter(pending_), &Replica::waiting);
  return std::erase_if(running_, [](const Replica* replica) { return !replica->running(); }) > 0;
}

}  // namespace allot
