// orphan-cgroup: a pod is gone from Kubernetes, and its cgroup is still there.

#include <fmt/core.h>

#include <algorithm>

#include "core/findings/check.h"

namespace allot {
namespace {

/// A pod that was deleted by force keeps its cgroup while it shuts down.
constexpr Duration kShutdownTimeout = 30s;

Finding describe(const std::string& node, const CgroupReport& cgroup, Time observed) {
  Subject subject = cgroupSubject(node, cgroup);
  subject.ns = cgroup.ns;
  const std::string pod = cgroup.pod.empty() ? cgroup.podUid.string() : fmt::format("{}/{}", cgroup.ns, cgroup.pod);
  const std::string holds = cgroup.usage.memory ? " and holds " + display(*cgroup.usage.memory) : "";
  return {.type = "orphan-cgroup",
          .severity = Severity::Warning,
          .subject = std::move(subject),
          .message = fmt::format("Kubernetes no longer knows pod {}, but its cgroup remains{}", pod, holds),
          .advice = "The scheduler counts none of it. Check the kubelet's log, and stop what is left with crictl.",
          .evidence = {{"cgroup", cgroup.path.string()},
                       {"podUid", cgroup.podUid.string()},
                       {"memoryUsed", amountOf(cgroup.usage.memory)}},
          .observed = observed,
          .timeout = kShutdownTimeout};
}

}  // namespace

void checkOrphanCgroup(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  output.dependsOnCurrentPods(snapshot);
  for (const auto& entry : snapshot.nodes()) {
    const std::string& node = entry.first;
    const Observation* observation = snapshot.freshObservation(node);
    if (observation == nullptr) continue;
    std::vector<std::string_view> knownUids;
    for (const Pod* pod : snapshot.podsOn(node)) knownUids.emplace_back(pod->cgroupUid);
    std::ranges::sort(knownUids);
    for (const auto& [uid, cgroups] : observation->pods()) {
      if (cgroups.pod == nullptr || std::ranges::binary_search(knownUids, std::string_view(uid))) continue;
      output.findings.push_back(describe(node, *cgroups.pod, observation->seen()));
    }
  }
}

}  // namespace allot
