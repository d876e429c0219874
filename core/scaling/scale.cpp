#include "core/scaling/scale.h"

#include <algorithm>

#include "core/placement/scale_in.h"
#include "shared/base/error.h"

namespace allot {

Scale scaleTo(Scale before, int64_t size, std::optional<Headroom>* headroom) {
  if (!before.hpa) return {.replicas = size};
  const int64_t min = std::max<int64_t>(size, 1);
  Bounds bounds{.min = min, .max = std::max(before.hpa->max, min)};
  if (headroom != nullptr) {
    // If the HPA is not as the last firing left it, its owner has edited it, and those are now the owner's bounds.
    const bool untouched = headroom->has_value() && (*headroom)->set == *before.hpa;
    const Bounds owners = untouched ? (*headroom)->own : *before.hpa;
    bounds.max = std::max(owners.max, min + (owners.max - owners.min));
    *headroom = Headroom{.own = owners, .set = bounds};
  }
  return {.replicas = std::max(before.replicas.value_or(0), min), .hpa = bounds};
}

std::string keyOf(std::string_view ns, const TargetRef& target) {
  return fmt::format("{}/{}/{}", ns, target.kind, target.name);
}

const Hpa* ScaleTargets::findHpa(std::string_view ns, std::string_view name) const {
  return snapshot_.all<Hpa>().notingGap(gaps_).find(ns, name);
}

const Workload* ScaleTargets::findWorkload(std::string_view ns, const TargetRef& target) const {
  return workloadsOfKind(snapshot_, target.kind).notingGap(gaps_).find(ns, target.name);
}

const TargetRef* ScaleTargets::workloadBehind(const Schedule& schedule) const {
  if (schedule.target.kind != kHpaKind) return &schedule.target;
  const Hpa* hpa = findHpa(schedule.meta.ns, schedule.target.name);
  return hpa == nullptr ? nullptr : &hpa->target;
}

const Hpa* ScaleTargets::competingHpa(const Schedule& schedule) const {
  if (schedule.target.kind == kHpaKind) return nullptr;
  if (!hpasByTarget_) {
    hpasByTarget_.emplace();
    for (const Hpa& hpa : snapshot_.all<Hpa>().notingGap(gaps_))
      (*hpasByTarget_)[keyOf(hpa.meta.ns, hpa.target)] = &hpa;
  }
  const Hpa* const* found = lookup(*hpasByTarget_, keyOf(schedule.meta.ns, schedule.target));
  return found == nullptr ? nullptr : *found;
}

std::optional<int64_t> ScaleTargets::replicasOf(const std::string& ns, const TargetRef& workload) const {
  if (const Workload* known = findWorkload(ns, workload)) return known->tasks.front().replicas;
  const auto pods = existingPods(snapshot_, workloadNamed(ns, {workload.kind, workload.name}));
  return pods.empty() ? std::nullopt : std::optional(std::ssize(pods));
}

}  // namespace allot
