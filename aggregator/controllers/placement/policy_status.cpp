#include "aggregator/controllers/placement/policy_status.h"

#include <vector>

#include "shared/json/typed.h"

namespace allot {
namespace {

struct SubsetStatus {
  std::string missingReplicas;
  std::string name;
  int64_t replicas = 0;
};

void to_json(json::Tree& out, const SubsetStatus& status) {
  out["missingReplicas"] = status.missingReplicas;
  out["name"] = status.name;
  out["replicas"] = status.replicas;
}

struct PolicyStatus {
  int64_t gated = 0;
  std::vector<SubsetStatus> subsets;
  std::vector<std::string> problems;
};

void to_json(json::Tree& out, const PolicyStatus& status) {
  std::vector<std::string> split;
  split.reserve(status.subsets.size());
  for (const SubsetStatus& subset : status.subsets) split.push_back(fmt::format("{}={}", subset.name, subset.replicas));
  out["gated"] = status.gated;
  out["policyStatuses"] = status.subsets;
  out["problems"] = status.problems;
  out["split"] = join(split, " ");
}

}  // namespace

std::string statusOf(const Policy& policy, const PolicyReport& report) {
  PolicyStatus status{.gated = report.gated};
  for (size_t i = 0; i < policy.subsets.size(); ++i) {
    const Subset& subset = policy.subsets[i];
    const int64_t pods = report.subsets[i].pods;
    status.subsets.push_back({.missingReplicas = missingReplicas(subset, pods), .name = subset.name, .replicas = pods});
  }
  for (const PolicyProblem& problem : report.problems) status.problems.push_back(problem.message);
  return json::encode(status);
}

std::string encodeStatusPatch(const std::string& status) {
  json::Tree patch;
  patch["status"] = json::decode<json::Tree>(status);
  return json::encode(patch);
}

}  // namespace allot
