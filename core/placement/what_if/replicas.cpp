#include "core/placement/what_if/replicas.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

bool canBeScaled(std::string_view kind) {
  return kind != "Pod" && kind != "Job" && kind != "CronJob" && kind != "DaemonSet";
}

}  // namespace

const Hpa* ReplicaCounts::hpaOf(const Workload& workload) {
  if (!byTarget_) {
    byTarget_.emplace();
    for (const Hpa& hpa : snapshot_.all<Hpa>().notingGap(gaps_)) {
      (*byTarget_)[ObjectRef{hpa.target.kind, hpa.meta.ns, hpa.target.name}.key()] = &hpa;
    }
  }
  const Hpa* const* found = lookup(*byTarget_, workload.meta.key());
  return found == nullptr ? nullptr : *found;
}

int64_t ReplicaCounts::of(const Workload& workload, const Workload::Task& task, const Workload* live, int64_t pods,
                          Notices& notes) {
  if (options_.max) return pods;
  if (options_.replicas) return *options_.replicas;
  if (!canBeScaled(workload.meta.kind)) return task.replicas;

  // A manifest without `replicas` leaves the number as it is.
  int64_t replicas = task.replicas;
  if (!workload.statesReplicas && live != nullptr && live->statesReplicas) {
    replicas = live->tasks.front().replicas;
  } else if (!workload.statesReplicas && pods > 0) {
    replicas = pods;
  }
  const Hpa* hpa = hpaOf(workload);
  if (hpa == nullptr) return replicas;

  // An HPA leaves a workload alone that has been scaled to zero.
  int64_t scaled = replicas == 0 ? 0 : std::max(std::min(replicas, hpa->bounds.max), hpa->bounds.min);
  if (options_.hpaMax) scaled = hpa->bounds.max;
  if (workload.statesReplicas && scaled != replicas && !options_.hpaMax) {
    notes.push_back(
        {notice::kReplicasFromHpa, std::nullopt,
         fmt::format("the HPA {} would change its replicas from {} to {}", hpa->meta.name, replicas, scaled)});
  }
  return scaled;
}

}  // namespace allot
