// rollout-stuck: a workload's controller can't bring its pods to the template or the number that it wants.

#include <fmt/core.h>

#include <array>

#include "core/findings/check.h"
#include "core/model/kinds/workload.h"

namespace allot {
namespace {

constexpr std::array<std::string_view, 6> kKindsThatRollOut{"Deployment", "StatefulSet", "DaemonSet",
                                                            "Rollout",    "CloneSet",    "DeploymentConfig"};
/// A Deployment's default `progressDeadlineSeconds`, for the kinds that have none.
constexpr Duration kProgressDeadline = 10min;
/// Near a quota, a healthy rollout fails to create pods until the old ones have gone.
constexpr Duration kCreateFailsFor = 2min;

bool rollsWithoutDeadline(const Workload& workload) {
  const WorkloadStatus& status = workload.status;
  const UpdateStrategy& update = workload.update;
  if (workload.meta.kind != "StatefulSet" && workload.meta.kind != "DaemonSet") return false;
  if (update.type != UpdateStrategy::Type::RollingUpdate || update.partition.value > 0) return false;
  return status.updatedReplicas && !status.allUpdated;
}

/// For each workload, a pod that is old enough to be ready and is not. It is made only once a workload needs it.
class UnreadyPods {
 public:
  explicit UnreadyPods(const Snapshot& snapshot) : snapshot_(snapshot) {}

  const Pod* of(const Workload& workload) {
    if (!byWorkload_) {
      byWorkload_.emplace();
      for (const PodPtr& pod : snapshot_.pods()) {
        const bool isLate = pod->active() && !pod->scheduling.countsAsReady() &&
                            snapshot_.time - pod->scheduling.created >= kProgressDeadline;
        if (isLate) byWorkload_->emplace(workloadSubject(*pod).object, pod.get());
      }
    }
    const Pod* const* found = lookup(*byWorkload_, workload.meta.key());
    return found == nullptr ? nullptr : *found;
  }

 private:
  const Snapshot& snapshot_;
  std::optional<ByName<const Pod*>> byWorkload_;
};

/// Empty where the workload is not stuck.
std::string whyRolloutIsStuck(const Workload& workload, UnreadyPods& unready) {
  const WorkloadStatus& status = workload.status;
  if (!status.replicaFailure.empty()) return "Its controller can't create pods: " + status.replicaFailure;
  const std::string updated = counted(status.updatedReplicas.value_or(0), "pod") + " updated";
  if (status.progressDeadlineExceeded) return "Its rollout has passed its progress deadline, with " + updated;
  const Pod* pod = rollsWithoutDeadline(workload) ? unready.of(workload) : nullptr;
  return pod == nullptr ? "" : fmt::format("Its rollout waits for {} to be ready, with {}", pod->name, updated);
}

}  // namespace

void checkRolloutStuck(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  UnreadyPods unready(snapshot);
  for (const std::string_view kind : kKindsThatRollOut) {
    for (const Workload& workload : workloadsOfKind(snapshot, kind).notingGap(output.gaps)) {
      const WorkloadStatus& status = workload.status;
      if (status.stale || workload.update.paused) continue;
      std::string message = whyRolloutIsStuck(workload, unready);
      if (message.empty()) continue;
      output.dependsOnCurrentPods(snapshot);
      output.findings.push_back(
          {.type = "rollout-stuck",
           .severity = Severity::Warning,
           .subject = subjectOf(workload.meta),
           .message = std::move(message),
           .advice = fmt::format("Ask what holds it up: allot why -n {} {}/{}", workload.meta.ns, lowercase(kind),
                                 workload.meta.name),
           .evidence = {{"updatedReplicas", unitOf<Amount>(status.updatedReplicas)},
                        {"progressDeadlineExceeded", status.progressDeadlineExceeded},
                        {"replicaFailure", !status.replicaFailure.empty()}},
           .observed = snapshot.time,
           .timeout = status.progressDeadlineExceeded ? Duration() : unlessFromFiles(snapshot, kCreateFailsFor)});
    }
  }
}

}  // namespace allot
