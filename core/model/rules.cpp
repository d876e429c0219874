#include "core/model/rules.h"

#include <algorithm>

namespace allot {

bool Domain::holds(const Labels& node) const {
  return labels.empty() || std::ranges::any_of(labels, [&](const auto& label) {
           const std::string* value = lookup(node, label.first);
           return value != nullptr && *value == label.second;
         });
}

bool Domain::serves(std::string_view schedulerName) const {
  return std::ranges::count(schedulerNames, schedulerName) > 0;
}

const Policy* Rules::policyFor(const Pod& pod) const {
  if (policies.empty() || pod.tiedToNode()) return nullptr;
  const auto found = std::ranges::find_if(policies, [&](const Policy& policy) { return policy.selects(pod); });
  return found == policies.end() ? nullptr : &*found;
}

Rules makeRules(ByName<RulePtr> all) {
  Rules rules{std::move(all)};
  for (const auto& entry : rules.all) {
    const Rule& rule = *entry.second;
    if (const auto* policy = std::get_if<Policy>(&rule.body)) rules.policies.emplace_back(*policy).meta = rule.meta;
    if (const auto* domain = std::get_if<Domain>(&rule.body)) rules.domains.emplace_back(*domain).meta = rule.meta;
    if (const auto* budget = std::get_if<DisruptionBudget>(&rule.body))
      rules.budgets.emplace_back(*budget).meta = rule.meta;
    if (std::holds_alternative<Schedule>(rule.body)) rules.schedules.push_back(&rule);
    if (std::holds_alternative<Invalid>(rule.body)) rules.invalid.push_back(&rule);
    if (const auto* ns = std::get_if<NamespaceLabels>(&rule.body)) rules.namespaces[rule.meta.name] = ns->labels;
    if (const auto* runtime = std::get_if<RuntimeClass>(&rule.body)) rules.runtimes[rule.meta.name] = *runtime;
    if (const auto* range = std::get_if<LimitRange>(&rule.body)) {
      rules.defaults[rule.meta.ns].requests.insert(range->defaults.requests.begin(), range->defaults.requests.end());
      rules.defaults[rule.meta.ns].limits.insert(range->defaults.limits.begin(), range->defaults.limits.end());
    }
  }
  std::ranges::stable_sort(rules.policies, {}, [](const Policy& policy) { return policy.meta.created; });
  return rules;
}

}  // namespace allot
