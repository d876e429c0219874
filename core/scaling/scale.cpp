#include "core/scaling/scale.h"

#include "shared/base/error.h"

namespace allot {
namespace {

template <class Body>
const Body* bodyOf(const Rules& rules, std::string_view kind, std::string_view ns, std::string_view name) {
  const RulePtr* rule = lookup(rules.all, fmt::format("{}/{}/{}", kind, ns, name));
  return rule == nullptr ? nullptr : std::get_if<Body>(&(*rule)->body);
}

}  // namespace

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

const Hpa* findHpa(const Rules& rules, std::string_view ns, std::string_view name) {
  return bodyOf<Hpa>(rules, kHpaKind, ns, name);
}

ByName<std::string> hpasByTarget(const Rules& rules) {
  ByName<std::string> names;
  for (const auto& [key, rule] : rules.all) {
    if (const auto* hpa = std::get_if<Hpa>(&rule->body)) names[keyOf(rule->meta.ns, hpa->target)] = rule->meta.name;
  }
  return names;
}

const Workload* findWorkload(const Rules& rules, std::string_view ns, const TargetRef& target) {
  const auto* found = bodyOf<std::shared_ptr<const Workload>>(rules, target.kind, ns, target.name);
  return found == nullptr ? nullptr : found->get();
}

const TargetRef* workloadBehind(const Rules& rules, const Rule& schedule) {
  const TargetRef& target = std::get<Schedule>(schedule.body).target;
  if (target.kind != kHpaKind) return &target;
  const Hpa* hpa = findHpa(rules, schedule.meta.ns, target.name);
  return hpa == nullptr ? nullptr : &hpa->target;
}

}  // namespace allot
