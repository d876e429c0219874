#include "core/placement/controllers/control_plane.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/kinds/domain_list.h"
#include "core/model/kinds/templates.h"
#include "core/model/notice_codes.h"
#include "core/placement/caveats.h"
#include "core/placement/scale_in.h"
#include "core/scheduler/preemption.h"
#include "shared/base/cancellation.h"

namespace allot {
namespace {

using State = Replica::State;

ConstraintsPtr pinnedTo(const Constraints& constraints, const std::string& node) {
  auto pinned = std::make_shared<Constraints>(constraints);
  pinned->nodeAffinity = {{.fields = selectorOf({{"metadata.name", node}})}};
  return pinned;
}

/// Whether kube-scheduler has the pod in its queue. A pod that was written into a file by hand is in none.
bool isQueued(const Snapshot& snapshot, const Pod& pod) {
  const bool isReal = snapshot.origin == Origin::Cluster || pod.scheduling.unschedulable;
  return pod.node.empty() && pod.active() && pod.scheduling.gates.empty() && isReal;
}

/// A pod that is evicted counts as failed.
bool failsItsJob(const Snapshot& snapshot, const Pod& pod, Gaps& gaps) {
  if (pod.scheduling.controllerKind != "Job") return false;
  const Workload* job = findWorkload(snapshot, pod.ns, {"Job", pod.scheduling.controllerName}, gaps);
  return job != nullptr && job->status.failuresLeft == 0;
}

}  // namespace

ControlPlane::ControlPlane(const Snapshot& snapshot, Simulation& simulation, Gaps& gaps, uint32_t seed)
    : snapshot_(snapshot),
      simulation_(simulation),
      gaps_(gaps),
      seed_(seed),
      domains_(domainsOf(snapshot)),
      scheduler_(snapshot, gaps, simulation),
      quotas_(snapshot, gaps) {}

Replica& ControlPlane::track(Replica replica) { return replicas_.emplace_back(std::move(replica)); }

void ControlPlane::setPod(Replica& replica, Pod pod) {
  replica.pod = &pods_.emplace_back(std::move(pod));
  replicaOf_[replica.pod] = &replica;
}

Replica& ControlPlane::adopt(const Pod& pod) {
  Replica*& known = replicaOf_[&pod];
  if (known != nullptr) return *known;
  const std::optional<Decision> place = scheduler_.placeOf(pod);
  // A pod that its policy has released is about to be bound, and the scheduler already counts it on that node.
  const bool hasNode = !pod.node.empty() || (place && place->node);
  known = &track({.state = hasNode ? State::Running : State::Pending,
                  .pod = &pod,
                  .original = &pod,
                  .originalSubset = std::string(place ? place->subsetName() : ""),
                  .decision = place.value_or(Decision()),
                  .assumed = true});
  return *known;
}

Replica& ControlPlane::want(const AdmittedPod& prototype, std::string name) {
  Pod pod = prototype.pod;
  pod.planned = true;
  if (!name.empty()) {
    pod.name = std::move(name);
  } else if (pod.owner.kind != "Pod") {
    pod.name = fmt::format("{}-new-{}", pod.owner.name, pods_.size());
  }
  Replica& replica = track({.refusals = &prototype.refusals});
  setPod(replica, std::move(pod));
  return replica;
}

const AdmittedPod& ControlPlane::prototypeLike(const Pod& pod) {
  if (failsItsJob(snapshot_, pod, gaps_)) {
    const Reason why(reason::kJobWouldFail, pod.scheduling.controllerName,
                     "its Job has used up its backoffLimit, and would fail");
    return prototypes_.emplace_back(AdmittedPod{replacementOf(pod), {why}});
  }
  const UnadmittedPod* podTemplate = currentTemplateOf(snapshot_, pod, gaps_);
  if (podTemplate == nullptr) {
    Pod copy = replacementOf(pod);
    copy.planned = true;
    return prototypes_.emplace_back(admit({std::move(copy)}, snapshot_, gaps_));
  }
  const AdmittedPod*& known = prototypeOfTemplate_[podTemplate];
  if (known != nullptr) return *known;

  UnadmittedPod unadmitted = *podTemplate;
  addInjectedContainers(unadmitted, {&pod}, snapshot_, gaps_);
  // A controller adds labels of its own, such as the template's hash.
  unadmitted.pod.labels.addMissing(pod.labels);
  unadmitted.pod.owner = pod.owner;
  unadmitted.pod.scheduling.controllerKind = pod.scheduling.controllerKind;
  unadmitted.pod.scheduling.controllerName = pod.scheduling.controllerName;
  known = &prototypes_.emplace_back(admit(std::move(unadmitted), snapshot_, gaps_));
  return *known;
}

void ControlPlane::nodesChanged() {
  scheduler_.nodesChanged();
  lastWithoutVictims_ = nullptr;
  for (OtherPending& group : otherPending_) {
    group.deletionsAtLastTry = -1;
    group.room.reset();
  }
}

void ControlPlane::queueOtherPendingPods() {
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : snapshot_.pods()) {
    if (pod->node.empty()) pods.push_back(pod.get());
  }
  queueOtherPendingPods(std::move(pods));
}

void ControlPlane::queueOtherPendingPods(std::vector<const Pod*> pods) {
  std::erase_if(pods, [&](const Pod* pod) {
    if (!isQueued(snapshot_, *pod) || replicaOf_.contains(pod)) return true;
    const std::optional<Decision> place = scheduler_.placeOf(*pod);
    return (place && place->node) || hasUnknownScheduler(snapshot_, simulation_, domains_, *pod);
  });
  for (const Pod* pod : pods) {
    const bool isLikeLast = !otherPending_.empty() && areAlike(*otherPending_.back().pods.back(), *pod);
    if (!isLikeLast) otherPending_.emplace_back();
    otherPending_.back().pods.push_back(pod);
  }
  std::ranges::stable_sort(otherPending_, {}, [](const OtherPending& group) {
    return std::pair(-group.pods.front()->priority, group.pods.front()->scheduling.created);
  });
}

bool ControlPlane::scheduleOtherPendingPod(const Pod& pod) {
  Gaps ofAnswer = std::exchange(gaps_, {});
  std::optional<NodeId> node = simulation_.selectNode(pod);
  // Where Allot can't tell, the scheduler's own no holds until room comes free.
  if (!gaps_.empty() && pod.scheduling.unschedulable && deletions_ == 0) node.reset();
  if (node) {
    Replica& replica = adopt(pod);
    scheduler_.forget(pod);
    replica.decision.node = node;
    replica.state = State::Running;
    scheduler_.assume(pod, replica.decision);
    ++moves_;
    if (!gaps_.empty()) gapsOfOtherPods_.merge(gaps_);
  }
  gaps_ = std::move(ofAnswer);
  return node.has_value();
}

/// Another Pending pod may have got a node only because a gap counted in its favour. That mostly just takes room.
void ControlPlane::noteGapsOfOtherPods(const Replica& replica) {
  if (gapsOfOtherPods_.empty()) return;
  const Pod& pod = *replica.pod;
  const bool mayHaveGained = pod.volumes || pod.devices || !pod.constraints->affinity.empty();
  const bool mayHaveLost = !replica.decision.node;
  if (mayHaveGained || mayHaveLost) gaps_.merge(gapsOfOtherPods_);
  if (mayHaveLost) gaps_.doubtNo();
}

void ControlPlane::watchForRoom(OtherPending& group) {
  if (group.pods.empty()) return group.room.reset();
  if (group.room) return;
  Gaps ofAnswer = std::exchange(gaps_, {});
  group.room.emplace(simulation_, *group.pods.back());
  gaps_ = std::move(ofAnswer);
}

void ControlPlane::noteFreed(const Replica& replica) {
  if (!replica.decision.node) return;
  for (OtherPending& group : otherPending_) {
    if (group.room) group.room->podLeft(*replica.decision.node);
  }
}

void ControlPlane::scheduleOtherPendingPods(int64_t minPriority) {
  for (OtherPending& group : otherPending_) {
    if (group.pods.empty() || group.deletionsAtLastTry == deletions_) continue;
    if (group.pods.back()->priority < minPriority) return;
    const bool hasFailedBefore = std::exchange(group.deletionsAtLastTry, deletions_) >= 0;
    if (group.room && !group.room->mayFit()) continue;
    const Pod& first = *group.pods.front();
    const size_t podsBefore = group.pods.size();
    while (!group.pods.empty() && scheduleOtherPendingPod(*group.pods.back())) group.pods.pop_back();
    if (hasFailedBefore) watchForRoom(group);
    if (group.pods.size() == podsBefore) continue;
    gaps_.warn(
        {notice::kRoomTaken, std::nullopt,
         fmt::format("Pending pods of {} {}/{} get their nodes first", first.owner.kind, first.ns, first.owner.name)});
  }
}

std::optional<Reason> ControlPlane::createClaimsOf(const Pod& pod) {
  if (!pod.volumes) return std::nullopt;
  for (const StorageRequest& claim : claimsToCreate(snapshot_, pod, gaps_)) {
    const std::string key = pod.ns + "/" + claim.claim;
    if (createdClaims_.contains(key)) continue;
    if (std::optional<Reason> refusal = quotas_.refusal(pod.ns, claim)) return refusal;
    quotas_.charge(pod.ns, claim);
    createdClaims_.insert(key);
  }
  return std::nullopt;
}

/// With `OrderedReady`, a StatefulSet makes a pod again only while those with lower ordinals are ready. One that has
/// been evicted too is taken to come back, since the verdict is a no anyway if it doesn't.
std::optional<Reason> ControlPlane::waitsForEarlierPod(const Pod& evicted) {
  if (evicted.scheduling.controllerKind != "StatefulSet") return std::nullopt;
  const Workload* set = findWorkload(snapshot_, evicted.ns, evicted.owner, gaps_);
  if (set == nullptr || !set->startsInOrder) return std::nullopt;
  const int64_t end = std::min(ordinalOf(evicted).value_or(0), set->firstOrdinal + set->tasks.front().replicas);
  for (int64_t ordinal = set->firstOrdinal; ordinal < end; ++ordinal) {
    const std::string name = fmt::format("{}-{}", set->meta.name, ordinal);
    const Pod* earlier = snapshot_.pod(evicted.ns, name);
    Replica* const* replica = lookup(replicaOf_, earlier);
    // Files that were written by hand may leave pods out. Their StatefulSet has no status.
    bool isReady = earlier == nullptr
                       ? !set->status.updatedReplicas
                       : !earlier->active() || (!earlier->node.empty() && earlier->scheduling.countsAsReady());
    if (replica != nullptr) isReady = (*replica)->originalIsGone || (*replica)->available();
    if (!isReady)
      return Reason(reason::kWaitsForEarlierPod, name, fmt::format("the StatefulSet waits for {} to be ready", name));
  }
  return std::nullopt;
}

bool ControlPlane::create(Replica& replica) {
  replica.decision = {};
  Reasons& reasons = replica.decision.reasons;
  if (replica.refusals != nullptr && !replica.refusals->empty()) {
    for (const Reason& refusal : *replica.refusals) reasons[refusal] = 0;
    return false;
  }
  std::optional<Reason> refusal = replica.original == nullptr ? std::nullopt : waitsForEarlierPod(*replica.original);
  if (!refusal) refusal = createClaimsOf(*replica.pod);
  if (!refusal) refusal = quotas_.refusal(*replica.pod);
  if (refusal) {
    reasons[*refusal] = 0;
    return false;
  }
  quotas_.charge(*replica.pod);
  replica.state = State::Pending;
  return true;
}

void ControlPlane::noteWhatCouldHold(const Replica& replica) {
  const Pod& pod = replica.holdsOriginal() ? *replica.original : *replica.pod;
  const auto note = [&](NoticeCode code, std::string text) {
    gaps_.note(attributedTo({pod.owner.kind, pod.ns, pod.owner.name}, {code, std::nullopt, std::move(text)}));
  };
  if (!pod.node.empty()) return;
  if (hasUnknownScheduler(snapshot_, simulation_, domains_, pod)) {
    note(notice::kUnknownScheduler, fmt::format("no known domain serves its scheduler name {}, so all nodes are tried",
                                                pod.constraints->schedulerName));
  }
  for (const std::string& gate : pod.scheduling.gates) {
    if (gate != kSchedulingGateName)
      note(notice::kSchedulingGate, "only its owner can lift the scheduling gate " + gate);
  }
}

Decision ControlPlane::decide(const Replica& replica) {
  if (!replica.pinnedNode) return scheduler_.decide(*replica.pod);
  // A DaemonSet pins its pod by a node affinity, and a spread constraint looks only at the nodes that match that.
  const Pod& pod = *replica.pod;
  const ConstraintsPtr constraints =
      pod.constraints->spread.empty()
          ? pod.constraints
          : pinnedTo(*pod.constraints, simulation_.cluster().node(*replica.pinnedNode).name);
  Decision decision{.reasons = simulation_.diagnose({pod, constraints}, *replica.pinnedNode).summary()};
  if (decision.reasons.empty()) decision.node = replica.pinnedNode;
  return decision;
}

void ControlPlane::evictVictim(const Pod& victim, Replica& preemptor) {
  Replica& replica = adopt(victim);
  // A pod that got its node in this simulation has lost nothing. It only waits again.
  const bool ranBefore = replica.holdsOriginal() && !replica.original->node.empty();
  if (ranBefore) preemptor.victims.push_back(replica.original);
  const bool comesBack = !ranBefore || (victim.active() && victim.owner.kind != "Pod") || victim.isDaemonOrStatic();
  if (ranBefore && victim.active() && !comesBack) {
    gaps_.warn({notice::kPreempts, victim.ref(),
                fmt::format("Pod {} would be preempted, and no controller would make it again", victim.key())});
  }
  if (!comesBack) return remove(replica);

  evict(replica);
  if (!ranBefore) return;
  replica.wasPreempted = true;
  victims_.push_back(&replica);
}

void ControlPlane::preemptFor(Replica& replica) {
  const Pod& pod = *replica.pod;
  Decision& decision = replica.decision;
  const bool staysGated = decision.policy != nullptr && !decision.subset;
  const bool failedJustNow = !replica.pinnedNode && lastWithoutVictims_ != nullptr &&
                             movesAtLastPreemption_ == moves_ && areAlike(*lastWithoutVictims_, pod);
  if (staysGated || failedJustNow || !simulation_.hasProfile(pod.constraints->schedulerName) ||
      !simulation_.mayPreempt(pod))
    return;

  const ConstraintsPtr constraints =
      replica.pinnedNode ? pinnedTo(*pod.constraints, simulation_.cluster().node(*replica.pinnedNode).name)
                         : scheduler_.constraintsFor(pod, decision.chosenSubset());
  const std::optional<Preemption> preemption = findPreemption(snapshot_, simulation_, {pod, constraints}, gaps_, seed_);
  if (!preemption) {
    lastWithoutVictims_ = replica.pinnedNode ? nullptr : &pod;
    movesAtLastPreemption_ = moves_;
    return;
  }
  for (const Pod* victim : preemption->victims) evictVictim(*victim, replica);
  ++preemptions_;
  decision.node = preemption->node;
  decision.reasons.clear();
}

void ControlPlane::schedule(Replica& replica, Preempt preempt) {
  if (replica.pod == replica.original) {
    // It is tried afresh, without what its policy has added to it.
    Pod copy = replacementOf(*replica.original);
    copy.scheduling.nominatedNode = replica.original->scheduling.nominatedNode;
    setPod(replica, std::move(copy));
  }
  scheduleOtherPendingPods(replica.pod->priority);
  noteWhatCouldHold(replica);
  ++attempts_;
  replica.decision = decide(replica);
  if (!replica.decision.node && preempt == Preempt::Yes) preemptFor(replica);
  noteGapsOfOtherPods(replica);
  scheduler_.assume(*replica.pod, replica.decision);
  replica.assumed = true;
  if (!replica.decision.node) return;
  replica.state = State::Running;
  ++moves_;
}

void ControlPlane::start(std::span<Replica* const> replicas, Preempt preempt) {
  // Pods that wait in a subset count toward its bounds, so all of them leave before any is decided again.
  for (Replica* replica : replicas) {
    if (replica->waiting() && std::exchange(replica->assumed, false)) scheduler_.forget(*replica->pod);
  }
  for (Replica* replica : replicas) {
    throwIfCancelled();
    if (replica->state == State::Wanted) create(*replica);
    if (replica->state == State::Pending) schedule(*replica, preempt);
  }
}

void ControlPlane::unschedule(Replica& replica) {
  noteFreed(replica);
  if (std::exchange(replica.assumed, false)) scheduler_.forget(*replica.pod);
  if (!replica.running()) return;
  replica.state = State::Pending;
  replica.decision = {};
  --moves_;
  lastWithoutVictims_ = nullptr;
}

void ControlPlane::remove(Replica& replica) {
  throwIfCancelled();
  noteFreed(replica);
  const bool exists = replica.state == State::Pending || replica.running();
  if (std::exchange(replica.assumed, false)) scheduler_.forget(*replica.pod);
  if (replica.holdsOriginal()) simulation_.dropNomination(*replica.original);
  if (exists) quotas_.refund(replica.holdsOriginal() ? *replica.original : *replica.pod);
  replica.state = State::Deleted;
  replica.originalIsGone = replica.original != nullptr;
  replica.decision = {};
  ++moves_;
  ++deletions_;
}

void ControlPlane::evict(Replica& replica) {
  const bool heldOriginal = replica.holdsOriginal();
  const std::optional<NodeId> node = replica.decision.node;
  remove(replica);
  replica.state = State::Wanted;
  if (!heldOriginal) return;

  const Pod& original = *replica.original;
  const AdmittedPod& prototype = prototypeLike(original);
  Pod replacement = prototype.pod;
  replacement.name = original.name;
  replacement.planned = true;
  replica.refusals = &prototype.refusals;
  if (original.isDaemonOrStatic()) replica.pinnedNode = node;
  setPod(replica, std::move(replacement));
}

}  // namespace allot
