#pragma once

#include "core/model/kinds/schedule.h"
#include "core/placement/what_if/plan.h"

namespace allot {

/// Works out how many pods a workload has once it is applied, and once its HPA has reacted.
class ReplicaCounts {
 public:
  /// All must outlive it.
  ReplicaCounts(const Snapshot& snapshot, const PlanOptions& options, Gaps& gaps)
      : snapshot_(snapshot), options_(options), gaps_(gaps) {}

  /// `live` is the cluster's own workload, or null. `pods` is how many pods the task has now.
  int64_t of(const Workload& workload, const Workload::Task& task, const Workload* live, int64_t pods, Notices& notes);

 private:
  const Hpa* hpaOf(const Workload& workload);

  const Snapshot& snapshot_;
  const PlanOptions& options_;
  Gaps& gaps_;
  std::optional<ByName<const Hpa*>> byTarget_;
};

}  // namespace allot
