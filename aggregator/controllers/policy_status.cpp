#include "aggregator/controllers/policy_status.h"

#include "shared/json/writer.h"

namespace allot {

std::string statusOf(const Policy& policy, const PolicyReport& report) {
  std::vector<std::string> split, problems;
  for (size_t i = 0; i < policy.subsets.size(); ++i)
    split.push_back(policy.subsets[i].name + "=" + std::to_string(report.subsets[i].pods));
  for (const PolicyProblem& problem : report.problems) problems.push_back(problem.message);
  return json::objectText([&](json::Writer& out) {
    out.field("gated", report.gated);
    out.key("policyStatuses").array([&] {
      for (size_t i = 0; i < policy.subsets.size(); ++i) {
        out.object([&] {
          out.field("missingReplicas", missingReplicas(policy.subsets[i], report.subsets[i].pods));
          out.field("name", policy.subsets[i].name);
          out.field("replicas", report.subsets[i].pods);
        });
      }
    });
    out.field("problems", problems);
    out.field("split", join(split, " "));
  });
}

}  // namespace allot
