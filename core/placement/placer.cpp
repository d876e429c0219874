#include "core/placement/placer.h"

#include "shared/base/error.h"

namespace allot {
namespace {

bool areAlike(const Pod& a, const Pod& b) {
  return a.effective == b.effective && a.constraints == b.constraints && a.ns == b.ns && a.node == b.node &&
         a.labels == b.labels;
}

}  // namespace

std::string keyOf(const Policy& policy, const Subset& subset) { return policy.key() + "/" + subset.name; }

Placer::Placer(const Snapshot& snapshot, Gaps& gaps, Strategy strategy, std::set<std::string> passedOver)
    : snapshot_(snapshot),
      policies_(snapshot.all<Policy>().notingGap(gaps)),
      room_(snapshot, gaps, strategy),
      passedOver_(std::move(passedOver)) {
  for (const Policy& policy : policies_) {
    splits_.emplace(&policy, policy);
    for (const Pod* pod : podsOf(snapshot, policy)) {
      if (!pod->gated()) seatExisting(policy, *pod);
    }
  }
}

void Placer::seatExisting(const Policy& policy, const Pod& pod) {
  Seat seat{&policy, subsetOf(policy, pod, snapshot_.node(pod.node)), room_.numberOf(pod.node)};
  if (pod.node.empty() && seat.subset) {
    // Where the scheduler has refused it, it may know of something that we don't model.
    if (!pod.scheduling.unschedulable) seat.node = room_.best(pod);
    if (seat.node) room_.add(pod, *seat.node);
    const Subset& subset = policy.subsets[*seat.subset];
    const bool overdue =
        subset.provisionTimeout && snapshot_.time - pod.scheduling.assignment->released >= *subset.provisionTimeout;
    if (!seat.node && overdue) passedOver_.insert(keyOf(policy, subset));
  }
  splits_.at(&policy).count(pod, seat.subset, !seat.node, 1);
  seats_[&pod] = seat;
}

std::optional<size_t> Placer::best(const Pod& pod, const Subset* subset) {
  if (!lastTried_ || !areAlike(*lastTried_, pod)) deadEnds_.clear();
  if (deadEnds_.contains(subset)) return std::nullopt;
  const auto node = room_.best(pod, subset);
  if (!node) {
    if (deadEnds_.empty()) lastTried_ = pod;
    deadEnds_[subset];
  }
  return node;
}

const Reasons& Placer::reasons(const Pod& pod, const Subset* subset) {
  auto& known = deadEnds_[subset];
  if (!known) known = room_.reasons(pod, subset);
  return *known;
}

Decision Placer::decide(const Pod& pod) {
  if (const Policy* policy = policyFor(pod); policy != nullptr && pod.node.empty()) return decideWithin(*policy, pod);
  Decision decision{policyFor(pod), std::nullopt, best(pod, nullptr)};
  if (!decision.node) decision.reasons = reasons(pod, nullptr);
  if (decision.node && decision.policy != nullptr)
    decision.subset = subsetOf(*decision.policy, pod, &room_.node(*decision.node));
  return decision;
}

Decision Placer::wait(Decision decision, const Pod& pod, size_t subset) {
  decision.subset = subset;
  decision.reasons = reasons(pod, &decision.policy->subsets[subset]);
  return decision;
}

Decision Placer::decideWithin(const Policy& policy, const Pod& pod) {
  const Split::Counts counts = splits_.at(&policy).seenBy(pod);
  Decision decision{&policy};
  std::optional<size_t> firstOpen, firstPassedOver;
  for (size_t i = 0; i < policy.subsets.size(); ++i) {
    const Subset& subset = policy.subsets[i];
    if (isFull(subset, counts.pods[i], counts.total + 1)) {
      const bool blocks = subset.mustFill && counts.waiting[i] > 0;
      decision.steps.push_back(fmt::format("subset {} is full{}", subset.name,
                                           blocks ? ", and later ones are closed while its pods wait for a node" : ""));
      if (blocks) break;
      continue;
    }
    if ((decision.node = best(pod, &subset))) {
      decision.subset = i;
      return decision;
    }
    const bool passedOver = subset.provisionTimeout && passedOver_.contains(keyOf(policy, subset));
    decision.steps.push_back(
        fmt::format("no node of subset {} fits{}", subset.name, passedOver ? ", and none came in time" : ""));
    if (subset.mustFill || (subset.provisionTimeout && !passedOver)) return wait(std::move(decision), pod, i);
    if (auto& first = passedOver ? firstPassedOver : firstOpen; !first) first = i;
  }
  if (const auto open = firstOpen ? firstOpen : firstPassedOver) return wait(std::move(decision), pod, *open);
  for (const auto& step : decision.steps) decision.reasons[{reason::kSubsetFull, "", step}] = 0;
  return decision;
}

void Placer::commit(const Pod& pod, const Decision& decision) {
  if (decision.node) {
    room_.add(pod, *decision.node);
    deadEnds_.clear();
  }
  if (decision.policy != nullptr) splits_.at(decision.policy).count(pod, decision.subset, !decision.node, 1);
  seats_[&pod] = {decision.policy, decision.subset, decision.node};
}

Decision Placer::place(const Pod& pod) {
  Decision decision = decide(pod);
  commit(pod, decision);
  return decision;
}

std::optional<Decision> Placer::seatOf(const Pod& pod) const {
  if (const Seat* seat = lookup(seats_, &pod)) return Decision{seat->policy, seat->subset, seat->node};
  return pod.node.empty() ? std::nullopt : std::optional(Decision{.node = room_.numberOf(pod.node)});
}

void Placer::withdraw(const Pod& pod) {
  const auto seat = seatOf(pod);
  if (!seat) return;
  if (seat->node) {
    room_.remove(pod, *seat->node);
    deadEnds_.clear();
  }
  if (seat->policy != nullptr) splits_.at(seat->policy).count(pod, seat->subset, !seat->node, -1);
  seats_.erase(&pod);
}

}  // namespace allot
