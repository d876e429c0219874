#include "core/placement/caveats.h"

#include <fmt/core.h>

#include "core/model/kinds/domain_list.h"
#include "core/model/notice_codes.h"
#include "core/placement/policy_report.h"

namespace allot {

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

bool hasUnknownScheduler(const Snapshot& snapshot, const Simulation& simulation, const std::vector<Domain>& domains,
                         const Pod& pod) {
  const std::string& name = pod.constraints->schedulerName;
  const bool isTakenForGranted =
      name == "volcano" && snapshot.origin != Origin::Cluster && snapshot.podIndex->volcano.empty();
  return !simulation.hasProfile(name) && !anyServes(domains, name) && !isTakenForGranted;
}

}  // namespace allot
