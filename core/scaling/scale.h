#pragma once

#include "core/model/kinds/schedule.h"
#include "core/model/kinds/workload.h"
#include "core/model/snapshot.h"

namespace allot {

/// A target's size. What is empty is not known, or for `hpa` doesn't apply.
struct Scale {
  std::optional<int64_t> replicas;
  std::optional<Bounds> hpa;
  bool operator==(const Scale&) const = default;
};

/// What a firing makes of it. With an HPA, stability comes first: its minimum moves, and replicas only ever rise.
/// `headroom` is null without `keepHeadroom`, and is otherwise brought up to date.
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

  /// The names of the HPAs, by the key of what each scales.
  ByName<std::string> hpasByTarget() const;
  /// The workload's replicas as its spec has them, or else as its pods show them.
  std::optional<int64_t> replicasOf(const std::string& ns, const TargetRef& workload) const;

 private:
  const Snapshot& snapshot_;
  Gaps& gaps_;
};

}  // namespace allot
