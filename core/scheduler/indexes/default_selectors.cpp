#include "core/scheduler/indexes/default_selectors.h"

#include <algorithm>
#include <array>

#include "core/model/kinds/workload.h"

namespace allot {
namespace {

/// The controllers that kube-scheduler reads, and the workloads that make one of them for each revision.
constexpr std::array<std::string_view, 6> kSpreadKinds{"ReplicaSet", "StatefulSet", "ReplicationController",
                                                       "Deployment", "Rollout",     "DeploymentConfig"};
/// A workload adds such a label to the selector of each revision's controller.
constexpr std::array<std::string_view, 2> kRevisionLabels{"pod-template-hash", "rollouts-pod-template-hash"};
/// A StatefulSet gives these to its pods, but doesn't select by them.
constexpr std::array<std::string_view, 3> kStatefulSetPodLabels{
    "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash"};

/// Null unless the snapshot has the object, and it selects the pod.
const Selector* selectorOfOwner(const Snapshot& snapshot, const Pod& pod, std::string_view kind,
                                std::string_view name) {
  const Workload* owner = workloadsOfKind(snapshot, kind).seenSoFar().find(pod.ns, name);
  if (owner == nullptr || owner->selector.empty() || !matches(owner->selector, pod.labels)) return nullptr;
  return &owner->selector;
}

void addRequirement(Selector& selector, Requirement requirement) {
  if (std::ranges::count(selector, requirement) == 0) selector.push_back(std::move(requirement));
}

/// Where the controller doesn't exist yet or is not known, its selector is worked out from the workload or the pod.
Selector selectorOfController(const Snapshot& snapshot, const Pod& pod) {
  const Scheduling& scheduling = pod.scheduling;
  const std::string& kind = scheduling.controllerKind.empty() ? pod.owner.kind : scheduling.controllerKind;
  if (std::ranges::count(kSpreadKinds, kind) == 0) return {};
  if (const Selector* known = selectorOfOwner(snapshot, pod, kind, scheduling.controllerName)) return *known;

  const Selector* ofWorkload = selectorOfOwner(snapshot, pod, pod.owner.kind, pod.owner.name);
  Selector selector = ofWorkload == nullptr ? Selector() : *ofWorkload;
  const bool hasRevisions = pod.owner.kind == "Deployment" || pod.owner.kind == "Rollout";
  for (const auto& [key, value] : pod.labels) {
    const bool isSelected = ofWorkload == nullptr ? std::ranges::count(kStatefulSetPodLabels, key) == 0
                                                  : hasRevisions && std::ranges::count(kRevisionLabels, key) > 0;
    if (isSelected) addRequirement(selector, {key, Requirement::Operator::In, {value}});
  }
  return selector;
}

}  // namespace

const DefaultSelectors::NamespaceServices& DefaultSelectors::servicesIn(const std::string& ns) {
  const auto [entry, isNew] = services_.try_emplace(ns);
  NamespaceServices& services = entry->second;
  if (!isNew) return services;
  for (const Service& service : snapshot_.all<Service>().seenSoFar().inNamespace(ns)) {
    if (service.selector.empty()) continue;
    services.index.add(selectorOf(service.selector), services.all.size());
    services.all.push_back(&service);
  }
  return services;
}

Selector DefaultSelectors::of(const Pod& pod) {
  Selector selector = selectorOfController(snapshot_, pod);
  const NamespaceServices& services = servicesIn(pod.ns);
  services.index.forEachCandidate(pod.labels, [&](size_t id) {
    const Labels& wanted = services.all[id]->selector;
    if (!includes(pod.labels, wanted)) return;
    for (const auto& [key, value] : wanted) addRequirement(selector, {key, Requirement::Operator::In, {value}});
  });
  return selector;
}

}  // namespace allot
