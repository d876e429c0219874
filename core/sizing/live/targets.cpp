#include "core/sizing/live/targets.h"

#include <fmt/core.h>

#include "core/model/kinds/admission.h"
#include "core/sizing/resized.h"

namespace allot {
namespace {

std::vector<std::string> whatIsLeftAlone(const Snapshot& snapshot, const SizingSubject& subject) {
  if (isManagedByVpa(snapshot, subject.ns, subject.owner))
    return {"a VerticalPodAutoscaler manages it, so it is left alone"};
  std::vector<std::string> notes;
  for (const std::string& resource : resourcesScaledOn(snapshot, subject.ns, subject.owner))
    notes.push_back(fmt::format("an HPA measures its {} against the request, so that is left alone", resource));
  if (subject.pods.empty()) return notes;
  const EffectiveRequests& newest = *subject.pods.front()->effective;
  if (newest.qos == Qos::BestEffort) notes.emplace_back("it is BestEffort, which a resize may not change");
  if (newest.hasPodResources) notes.emplace_back("it has resources at pod level, so it is left alone");
  for (const Container& container : newest.containers) {
    if (container.restartsOnResize)
      notes.push_back(container.name + ": a resize would restart it, so it is left alone");
  }
  return notes;
}

const Pod& anyPodOf(const SizingSubject& subject) {
  return subject.pods.empty() ? subject.object->tasks.front().podTemplate.pod : *subject.pods.front();
}

}  // namespace

const SizingPolicy* sizingPolicyFor(const Snapshot& snapshot, const Pod& pod) {
  const SizingPolicy* oldest = nullptr;
  for (const SizingPolicy& policy : snapshot.all<SizingPolicy>().seenSoFar().inNamespace(pod.ns)) {
    if (matches(policy.selector, pod.labels) && (oldest == nullptr || policy.meta.created < oldest->meta.created))
      oldest = &policy;
  }
  return oldest;
}

std::vector<SizingTarget> targetsOf(const Snapshot& snapshot, const SizingPolicy& policy, UsageHistorySource& usage) {
  const RecommendOptions options{policy.risk, policy.minHistory, largestNodeOf(snapshot), policy.minAllowed,
                                 policy.maxAllowed};
  const std::vector<SizingSubject> subjects = subjectsOf(snapshot, {.ns = policy.meta.ns, .selector = policy.selector});
  for (const SizingSubject& subject : subjects) usage.expect(subject);
  std::vector<SizingTarget> targets;
  for (const SizingSubject& subject : subjects) {
    SizingTarget& target = targets.emplace_back(SizingTarget{subject.owner, {}, whatIsLeftAlone(snapshot, subject)});
    if (const SizingPolicy* own = sizingPolicyFor(snapshot, anyPodOf(subject)); own != nullptr && own != &policy) {
      target.notes = {fmt::format("the older policy {} selects it too, and counts", own->meta.name)};
      continue;
    }
    for (const Recommendation& it : recommend(snapshot, subject, usage.read(subject), options)) {
      if (it.ready) target.size[it.container] = {it.cpu.recommended, it.memory.recommended};
      if (!it.ready) target.notes.push_back(it.container + ": " + it.notes.front());
    }
  }
  return targets;
}

bool mayResize(const Snapshot& snapshot, const Pod& pod, const Container& container, std::string_view resource) {
  return container.role != Role::Init && !container.restartsOnResize && !isManagedByVpa(snapshot, pod.ns, pod.owner) &&
         std::ranges::count(resourcesScaledOn(snapshot, pod.ns, pod.owner), resource) == 0;
}

PodSize goalFor(const Snapshot& snapshot, const SizingPolicy& policy, const Pod& pod) {
  const PodSize* target = lookup(policy.targets, SizingPolicy::keyOf(pod.owner));
  PodSize allowed = target == nullptr ? PodSize() : *target;
  for (const Container& container : pod.effective->containers) {
    for (const std::string_view resource : kSizedResources) {
      if (!mayResize(snapshot, pod, container, resource)) allowed[container.name].of(resource) = {};
    }
  }
  PodSize goal = combined(sizeOf(*pod.effective), allowed, [](Amount /*own*/, Amount wanted) { return wanted; });
  // A policy's bounds can make each limit equal to its request. One millicore then keeps the pod in its class.
  if (pod.effective->qos == Qos::Burstable && resized(pod, goal).effective->qos == Qos::Guaranteed) {
    const auto sized =
        std::ranges::find_if(goal, [&](const auto& it) { return allowed[it.first].cpu.limit.has_value(); });
    if (sized != goal.end()) sized->second.cpu.limit = sized->second.cpu.limit.value() + Amount(1);
  }
  return goal;
}

std::optional<ResizeRecord> sizeAtAdmission(const Snapshot& snapshot, const Pod& pod) {
  const SizingPolicy* policy = sizingPolicyFor(snapshot, pod);
  if (policy == nullptr || !policy->applies || policy->isPaused(pod.owner, snapshot.time)) return std::nullopt;
  if (pod.sizing || pod.owner.kind == "Pod" || !hasKindsForSizing(snapshot)) return std::nullopt;
  const PodSize original = sizeOf(*pod.effective), wanted = atMost(goalFor(snapshot, *policy, pod), original);
  if (wanted == original || whyNotAdmitted(snapshot, pod, wanted)) return std::nullopt;
  return ResizeRecord{.action = ResizeRecord::Action::Admit,
                      .policy = policy->meta.name,
                      .time = snapshot.time,
                      .cutSince = snapshot.time,
                      .original = original,
                      .before = original,
                      .wanted = wanted,
                      .evidence = "these are the figures of its workload's target"};
}

bool hasKindsForSizing(const Snapshot& snapshot) {
  return snapshot.all<SizingPolicy>().ifComplete() && snapshot.all<Vpa>().ifComplete() &&
         snapshot.all<Hpa>().ifComplete() && snapshot.all<LimitRange>().ifComplete() &&
         snapshot.all<ResourceQuota>().ifComplete();
}

}  // namespace allot
