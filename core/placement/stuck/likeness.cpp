#include "core/placement/stuck/likeness.h"

#include <fmt/format.h>

#include "core/placement/split.h"

namespace allot {
namespace {

void addLabelKeysOf(const PodAffinityTerm& term, std::set<std::string>& keys) {
  if (term.selector) {
    for (const Requirement& requirement : *term.selector) keys.insert(requirement.key);
  }
  keys.insert(term.matchLabelKeys.begin(), term.matchLabelKeys.end());
  keys.insert(term.mismatchLabelKeys.begin(), term.mismatchLabelKeys.end());
}

}  // namespace

Likeness::Likeness(const Snapshot& snapshot) {
  for (const PodPtr& pod : snapshot.pods()) {
    for (const PodAffinityTerm& term : pod->constraints->antiAffinity) addLabelKeysOf(term, antiAffinityKeys_);
  }
}

std::string Likeness::keyOf(const Pod& pod, const Policy* policy) const {
  const Scheduling& scheduling = pod.scheduling;
  // Claims may be named after the pod, and a nomination is the pod's own.
  if (pod.volumes || pod.devices || !scheduling.nominatedNode.empty()) return pod.key();

  const Constraints& constraints = *pod.constraints;
  std::string key =
      fmt::format("{} {} {} {} {} {} {}", pod.ns, fmt::ptr(&constraints), pod.priority, scheduling.mayPreempt,
                  pod.isDaemonOrStatic(), pod.uid.empty(), join(scheduling.gates, ","));
  if (policy != nullptr) key += fmt::format(" {} {} {}", policy->meta.name, pod.owner.name, revisionOf(pod));
  for (const auto& [resource, amount] : pod.effective->requests) key += fmt::format(" {}={}", resource, amount.value);

  std::set<std::string> ownKeys;
  for (const PodAffinityTerm& term : constraints.affinity) addLabelKeysOf(term, ownKeys);
  for (const PodAffinityTerm& term : constraints.antiAffinity) addLabelKeysOf(term, ownKeys);
  for (const TopologySpreadConstraint& spread : constraints.spread) addLabelKeysOf(spread.term, ownKeys);
  for (const auto& [label, value] : pod.labels) {
    if (ownKeys.contains(label) || antiAffinityKeys_.contains(label)) key += fmt::format(" {}:{}", label, value);
  }
  return key;
}

}  // namespace allot
