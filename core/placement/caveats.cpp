#include "core/placement/caveats.h"

#include <fmt/core.h>

#include "core/model/kinds/domain_list.h"
#include "core/model/notice_codes.h"
#include "core/placement/policy_report.h"

namespace allot {

void noteUnmodelled(const Pod& pod, Notices& notices) {
  for (const std::string& what : pod.constraints->unmodelled) {
    addOnce(notices,
            {notice::kNotModelled, std::nullopt, fmt::format("it relies on {}, which Allot doesn't model", what)});
  }
}

void notePolicyProblems(const Index<Policy>& policies, const Policy& policy, const Pod& pod, Notices& notices) {
  const std::string& name = policy.meta.name;
  const auto note = [&](std::string text) {
    addOnce(notices, {notice::kPolicyProblem, std::nullopt, std::move(text)});
  };
  for (const PolicyProblem& problem : problemsOfSpec(policy)) {
    note(fmt::format("ResourcePolicy {}: {}", name, problem.message));
  }
  for (const Policy& other : policies.inNamespace(pod.ns)) {
    if (&other == &policy || !other.selects(pod)) continue;
    note(fmt::format("the policies {0} and {1} both select it; {0} is older and wins", name, other.meta.name));
  }
}

bool hasUnknownScheduler(const std::vector<Domain>& domains, const Pod& pod) {
  const std::string& name = pod.constraints->schedulerName;
  return name != kDefaultScheduler && !anyServes(domains, name);
}

}  // namespace allot
