#include "core/scaling/scale.h"

#include "core/placement/scale_in.h"
#include "shared/base/error.h"

namespace allot {

Scale scaleTo(Scale before, int64_t size, std::optional<Headroom>* headroom) {
  if (!before.hpa) return {size};
  const int64_t min = std::max<int64_t>(size, 1);
  Bounds bounds{min, std::max(before.hpa->max, min)};
  if (headroom != nullptr) {
    const Bounds own = *headroom && (*headroom)->set == *before.hpa ? (*headroom)->own : *before.hpa;
    bounds.max = std::max(own.max, min + own.max - own.min);
    *headroom = {own, bounds};
  }
  return {std::max(before.replicas.value_or(0), min), bounds};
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

ByName<std::string> ScaleTargets::hpasByTarget() const {
  ByName<std::string> names;
  for (const Hpa& hpa : snapshot_.all<Hpa>().notingGap(gaps_)) names[keyOf(hpa.meta.ns, hpa.target)] = hpa.meta.name;
  return names;
}

std::optional<int64_t> ScaleTargets::replicasOf(const std::string& ns, const TargetRef& workload) const {
  if (const Workload* known = findWorkload(ns, workload)) return known->tasks.front().replicas;
  const auto pods = existingPods(snapshot_, workloadNamed(ns, {workload.kind, workload.name}));
  return pods.empty() ? std::nullopt : std::optional(std::ssize(pods));
}

}  // namespace allot
