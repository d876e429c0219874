#include "core/placement/policy_scheduler.h"

#include <fmt/core.h>

namespace allot {
namespace {

constexpr size_t kMaxSubsetConstraints = 1024;

bool hasWaitedTooLong(const Pod& pod, const Subset& subset, Time now) {
  const Boxed<Assignment>& assignment = pod.scheduling.assignment;
  return assignment && subset.provisionTimeout && now - assignment->released >= *subset.provisionTimeout;
}

}  // namespace

bool areAlike(const Pod& a, const Pod& b) {
  // The claims of a pod may be named after it.
  const auto hasOwnClaims = [](const Pod& pod) { return pod.volumes || pod.devices; };
  return a.effective == b.effective && a.constraints == b.constraints && a.priority == b.priority && a.ns == b.ns &&
         a.node == b.node && a.labels == b.labels && !hasOwnClaims(a) && !hasOwnClaims(b) &&
         a.scheduling.nominatedNode == b.scheduling.nominatedNode && a.scheduling.mayPreempt == b.scheduling.mayPreempt;
}

std::string keyOf(const Policy& policy, const Subset& subset) { return policy.key() + "/" + subset.name; }

PolicyScheduler::PolicyScheduler(const Snapshot& snapshot, Gaps& gaps, Simulation& simulation,
                                 std::set<std::string> passedOver)
    : policies_(snapshot.all<Policy>().notingGap(gaps)), simulation_(simulation), passedOver_(std::move(passedOver)) {
  for (const Policy& policy : policies_) {
    splits_.emplace(&policy, policy);
    for (const Pod* pod : podsOf(snapshot, policy)) {
      if (!pod->gated()) assumeExisting(snapshot, policy, *pod);
    }
  }
}

void PolicyScheduler::assumeExisting(const Snapshot& snapshot, const Policy& policy, const Pod& pod) {
  AssumedPod assumed{&policy, subsetOf(policy, pod, snapshot.node(pod.node)), simulation_.cluster().find(pod.node)};
  if (pod.node.empty() && assumed.subset) {
    // If the scheduler has found no node for it, the scheduler may know of something that Allot doesn't model.
    if (!pod.scheduling.unschedulable) assumed.node = simulation_.selectNode(pod);
    const Subset& subset = policy.subsets[*assumed.subset];
    if (assumed.node) {
      simulation_.bind(pod, *assumed.node);
    } else if (hasWaitedTooLong(pod, subset, snapshot.time)) {
      passedOver_.insert(keyOf(policy, subset));
    }
  }
  splits_.at(&policy).count(pod, assumed.subset, !assumed.node, 1);
  assumed_[&pod] = assumed;
}

ConstraintsPtr PolicyScheduler::constraintsFor(const Pod& pod, const Subset* subset) {
  if (subset == nullptr) return pod.constraints;
  const std::pair key(pod.constraints.get(), subset);
  if (const SubsetConstraints* known = lookup(subsetConstraints_, key)) return known->inSubset;
  if (subsetConstraints_.size() >= kMaxSubsetConstraints) subsetConstraints_.clear();
  const SubsetConstraints& made = subsetConstraints_[key] = {pod.constraints, constraintsInSubset(pod, *subset)};
  return made.inSubset;
}

std::optional<NodeId> PolicyScheduler::selectNode(const Pod& pod, const Subset* subset) {
  if (!lastUnschedulable_ || !areAlike(*lastUnschedulable_, pod)) subsetsWithoutRoom_.clear();
  if (subsetsWithoutRoom_.contains(subset)) return std::nullopt;
  const std::optional<NodeId> node = simulation_.selectNode({pod, constraintsFor(pod, subset)});
  if (!node) {
    if (subsetsWithoutRoom_.empty()) lastUnschedulable_ = pod;
    subsetsWithoutRoom_.try_emplace(subset);
  }
  return node;
}

const Reasons& PolicyScheduler::whyNoNode(const Pod& pod, const Subset* subset) {
  std::optional<Reasons>& reasons = subsetsWithoutRoom_[subset];
  if (!reasons)
    reasons = omitsReasons_ ? Reasons() : simulation_.diagnose({pod, constraintsFor(pod, subset)}).summary();
  return *reasons;
}

Decision PolicyScheduler::decide(const Pod& pod) {
  const Policy* policy = policyFor(pod);
  if (policy != nullptr && pod.node.empty()) return decideWithin(*policy, pod);

  // A pod that names its node goes there whatever its policy says, but it still counts in that node's subset.
  Decision decision{.policy = policy, .node = selectNode(pod, nullptr)};
  if (!decision.node) {
    decision.reasons = whyNoNode(pod, nullptr);
  } else if (policy != nullptr) {
    decision.subset = subsetOf(*policy, pod, &simulation_.cluster().node(*decision.node));
  }
  return decision;
}

Decision PolicyScheduler::waitIn(size_t subset, const Pod& pod, Decision decision) {
  decision.subset = subset;
  decision.reasons = whyNoNode(pod, decision.chosenSubset());
  return decision;
}

Decision PolicyScheduler::decideWithin(const Policy& policy, const Pod& pod) {
  const Split::Counts counts = splits_.at(&policy).seenBy(pod);
  Decision decision{&policy};
  // Of the subsets that are not full but have no room:
  std::optional<size_t> firstToWaitIn;
  std::optional<size_t> firstPassedOver;
  for (size_t i = 0; i < policy.subsets.size(); ++i) {
    const Subset& subset = policy.subsets[i];
    if (isFull(subset, counts.pods[i], counts.total + 1)) {
      const bool closesLaterOnes = subset.mustFill && counts.waiting[i] > 0;
      decision.steps.push_back(
          fmt::format("subset {} is full{}", subset.name,
                      closesLaterOnes ? ", and later ones are closed while its pods wait for a node" : ""));
      if (closesLaterOnes) break;
      continue;
    }
    decision.node = selectNode(pod, &subset);
    if (decision.node) {
      decision.subset = i;
      return decision;
    }

    const bool passedOver = subset.provisionTimeout && passedOver_.contains(keyOf(policy, subset));
    decision.steps.push_back(
        fmt::format("no node of subset {} fits{}", subset.name, passedOver ? ", and none came in time" : ""));
    const bool waitsForAutoscaler = subset.provisionTimeout && !passedOver;
    if (subset.mustFill || waitsForAutoscaler) return waitIn(i, pod, std::move(decision));
    if (passedOver && !firstPassedOver) firstPassedOver = i;
    if (!passedOver && !firstToWaitIn) firstToWaitIn = i;
  }
  if (firstToWaitIn) return waitIn(*firstToWaitIn, pod, std::move(decision));
  if (firstPassedOver) return waitIn(*firstPassedOver, pod, std::move(decision));

  // Every subset that was looked at is full, and has one step.
  for (size_t i = 0; i < decision.steps.size(); ++i) {
    decision.reasons[{reason::kSubsetFull, policy.subsets[i].name, decision.steps[i]}] = 0;
  }
  return decision;
}

void PolicyScheduler::assume(const Pod& pod, const Decision& decision) {
  if (decision.node) {
    simulation_.bind(pod, *decision.node);
    subsetsWithoutRoom_.clear();
  }
  if (decision.policy != nullptr) splits_.at(decision.policy).count(pod, decision.subset, !decision.node, 1);
  assumed_[&pod] = {decision.policy, decision.subset, decision.node};
}

Decision PolicyScheduler::schedule(const Pod& pod) {
  Decision decision = decide(pod);
  assume(pod, decision);
  return decision;
}

std::optional<Decision> PolicyScheduler::placeOf(const Pod& pod) const {
  if (const AssumedPod* assumed = lookup(assumed_, &pod)) {
    return Decision{assumed->policy, assumed->subset, assumed->node};
  }
  if (pod.node.empty() || pod.planned) return std::nullopt;
  return Decision{.node = simulation_.cluster().find(pod.node)};
}

void PolicyScheduler::forget(const Pod& pod) {
  const std::optional<Decision> place = placeOf(pod);
  if (!place) return;
  if (place->node) {
    simulation_.evict(pod, *place->node);
    subsetsWithoutRoom_.clear();
  }
  if (place->policy != nullptr) splits_.at(place->policy).count(pod, place->subset, !place->node, -1);
  assumed_.erase(&pod);
}

}  // namespace allot
