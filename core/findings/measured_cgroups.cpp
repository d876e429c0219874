#include "core/findings/measured_cgroups.h"

#include <map>
#include <optional>

namespace allot {
namespace {

/// The pods and containers of a node, by the paths of their cgroups.
using SubjectsByPath = std::map<std::string_view, Subject>;

SubjectsByPath subjectsByPath(const Snapshot& snapshot, const std::string& node, const Observation& observation) {
  SubjectsByPath subjects;
  for (const Pod* pod : snapshot.podsOn(node)) {
    const PodCgroups* cgroups = snapshot.cgroupsOf(*pod);
    if (cgroups == nullptr) continue;
    // A pod's cgroup only repeats its containers' limits, unless the pod has limits of its own or they have no cgroups.
    const bool podCounts = !pod->effective->podLimits.empty() || observation.runsInSandbox(*pod);
    if (cgroups->pod != nullptr && podCounts) subjects[cgroups->pod->path] = subjectOf(*pod);
    for (const Container& container : pod->effective->containers) {
      if (const CgroupReport* cgroup = cgroups->find(*pod, container.name)) {
        subjects[cgroup->path] = subjectOf(*pod, container.name);
      }
    }
  }
  return subjects;
}

}  // namespace

std::vector<MeasuredCgroup> measuredCgroups(const Snapshot& snapshot, bool (*wanted)(const CgroupReport&)) {
  std::vector<MeasuredCgroup> measured;
  for (const auto& [node, observation] : snapshot.observations) {
    if (observation->staleAt(snapshot.time)) continue;
    std::optional<SubjectsByPath> subjects;
    for (const CgroupReport& cgroup : observation->measurement().cgroups) {
      if (cgroup.gone || !wanted(cgroup)) continue;
      if (!subjects) subjects = subjectsByPath(snapshot, node, *observation);
      // Where Kubernetes knows the node, it decides which of a pod's cgroups count. The pause container's doesn't.
      const bool ofKnownNodesPod = !cgroup.podUid.empty() && snapshot.node(node) != nullptr;
      if (const Subject* subject = lookup(*subjects, cgroup.path)) {
        measured.push_back({*subject, &cgroup, observation->seen()});
      } else if (cgroup.kind != CgroupKind::Pod && !ofKnownNodesPod) {
        measured.push_back({cgroupSubject(node, cgroup), &cgroup, observation->seen()});
      }
    }
  }
  return measured;
}

std::string sentenceSubject(const Subject& subject) {
  if (!subject.container.empty()) return "Container " + subject.container;
  return subject.ns.empty() ? "It" : "The pod";
}

}  // namespace allot
