#include "core/sizing/subject.h"

#include <set>

namespace allot {
namespace {

/// Null where there is none, or where its pods are made from a template that it doesn't hold.
const Workload* objectWithTemplate(const Snapshot& snapshot, const SizingSubject& subject) {
  const Workload* found =
      workloadsOfKind(snapshot, subject.owner.kind).seenSoFar().find(subject.ns, subject.owner.name);
  return found == nullptr || found->gang || found->workloadRef || found->status.finished ? nullptr : found;
}

}  // namespace

std::vector<SizingSubject> subjectsOf(const Snapshot& snapshot, const SubjectFilter& filter) {
  ByName<SizingSubject> subjects;
  std::set<std::string> selected;
  for (const PodPtr& pod : filter.ns.empty() ? snapshot.pods() : snapshot.podsIn(filter.ns)) {
    if (!pod->active() || !isWorkload(pod->owner.kind, pod->owner.name, filter.workload)) continue;
    const SizingSubject subject{pod->ns, pod->owner};
    const auto entry = subjects.try_emplace(subject.key(), subject).first;
    entry->second.pods.push_back(pod.get());
    if ((filter.node.empty() || pod->node == filter.node) && matches(filter.selector, pod->labels))
      selected.insert(entry->first);
  }
  for (const std::string_view kind : Workload::kKinds) {
    if (kind == "Job" || !filter.node.empty()) continue;
    const Index<Workload> all = workloadsOfKind(snapshot, kind).seenSoFar();
    for (const Workload& workload : filter.ns.empty() ? Objects<Workload>(all) : all.inNamespace(filter.ns)) {
      if (workload.controller || workload.workloadRef || !isWorkload(kind, workload.meta.name, filter.workload))
        continue;
      if (!matches(filter.selector, workload.tasks.front().podTemplate.pod.labels)) continue;
      const SizingSubject subject{workload.meta.ns, workload.identity()};
      selected.insert(subjects.try_emplace(subject.key(), subject).first->first);
    }
  }
  std::vector<SizingSubject> sorted;
  for (const std::string& key : selected) {
    SizingSubject& subject = sorted.emplace_back(std::move(subjects.at(key)));
    subject.object = objectWithTemplate(snapshot, subject);
    std::ranges::stable_sort(subject.pods, std::greater(), [](const Pod* pod) { return pod->scheduling.created; });
  }
  return sorted;
}

}  // namespace allot
