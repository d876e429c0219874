#pragma once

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

const Hpa* findHpa(const Rules& rules, std::string_view ns, std::string_view name);
/// The names of the HPAs, by the key of what each scales.
ByName<std::string> hpasByTarget(const Rules& rules);
const Workload* findWorkload(const Rules& rules, std::string_view ns, const TargetRef& target);
/// The workload behind a schedule's target, which for an HPA is that HPA's own. Null where that HPA is missing.
const TargetRef* workloadBehind(const Rules& rules, const Rule& schedule);

}  // namespace allot
