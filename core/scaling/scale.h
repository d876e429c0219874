#pragma once

#include "core/model/kinds/schedule.h"
#include "core/model/kinds/workload.h"
#include "core/model/snapshot.h"

namespace allot {

/// The size of a schedule's target.
struct Scale {
  std::optional<int64_t> replicas;  ///< Empty where it is not known.
  std::optional<Bounds> hpa;        ///< Empty unless the target is an HPA.
  bool operator==(const Scale&) const = default;
};

/// The target's size after a firing for `size`. With an HPA, stability comes first: the firing moves the HPA's minimum,
/// and never lowers the replicas. For a schedule with `keepHeadroom`, pass its `headroom`, which this brings up to
/// date. For any other, pass null.
Scale scaleTo(Scale before, int64_t size, std::optional<Headroom>* headroom);

/// NAMESPACE/KIND/NAME.
std::string keyOf(std::string_view ns, const TargetRef& target);

/// Finds what schedules scale. Where a kind that it reads is incomplete, it notes that in `gaps`.
class ScaleTargets {
 public:
  /// Both must outlive it.
  ScaleTargets(const Snapshot& snapshot, Gaps& gaps) : snapshot_(snapshot), gaps_(gaps) {}

  /// These return null where there is no such object.
  const Hpa* findHpa(std::string_view ns, std::string_view name) const;
  const Workload* findWorkload(std::string_view ns, const TargetRef& target) const;
  /// The workload behind a schedule's target. For an HPA, that is the HPA's own target.
  const TargetRef* workloadBehind(const Schedule& schedule) const;
  /// The HPA that scales the same workload as the schedule does, and so would fight it.
  const Hpa* competingHpa(const Schedule& schedule) const;

  /// The workload's replicas as its spec has them, or else as its pods show them.
  std::optional<int64_t> replicasOf(const std::string& ns, const TargetRef& workload) const;

 private:
  const Snapshot& snapshot_;
  Gaps& gaps_;
  mutable std::optional<ByName<const Hpa*>> hpasByTarget_;  ///< Made when it is first needed.
};

}  // namespace allot
