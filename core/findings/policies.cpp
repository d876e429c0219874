#include "core/findings/finding.h"
#include "core/model/kinds/domain.h"
#include "core/model/kinds/schedule.h"
#include "core/placement/policy_report.h"
#include "core/scheduler/simulation.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// Longer than a rollout or a scale-in usually takes.
constexpr Duration kLasting = 5min;

/// Spilling over from a subset that has no room is what a policy is for, and no departure.
std::vector<std::string> departures(const Snapshot& snapshot, const Policy& policy, const PolicyReport& report,
                                    Gaps& gaps, std::optional<Simulation>& simulation) {
  int64_t total = report.outside + report.gated;
  for (const auto& subset : report.subsets) total += subset.pods;
  const std::vector<int64_t> ideal = idealSplit(policy, total);
  std::vector<std::string> found;
  if (report.outside > 0) found.push_back(counted(report.outside, "pod") + " outside all subsets");
  for (size_t i = 0; i < ideal.size(); ++i) {
    const Subset& subset = policy.subsets[i];
    const int64_t pods = report.subsets[i].pods;
    if (pods > 0 && isFull(subset, pods - 1, total))
      found.push_back(fmt::format("{} holds {}, which is over its bound", subset.name, pods));
    int64_t later = 0;
    for (size_t j = i + 1; j < ideal.size(); ++j) later += report.subsets[j].pods - ideal[j];
    // With ratios, which pod rounds where depends on the order of scaling.
    if (pods + (subset.ratio && subset.ratio->parts < Ratio::kOne ? 1 : 0) >= ideal[i] || later <= 0) continue;
    if (!simulation) simulation.emplace(snapshot, gaps);
    const Pod newest = replacementOf(*podsOf(snapshot, policy).back());
    if (simulation->selectNode({newest, constraintsInSubset(newest, subset)})) {
      found.push_back(fmt::format("{} holds {} of its {} and has room, while later subsets hold the rest", subset.name,
                                  pods, ideal[i]));
    }
  }
  return found;
}

}  // namespace

void checkPolicies(const CheckInput& input, std::vector<Finding>& findings) {
  const Snapshot& snapshot = input.snapshot;
  for (const std::string_view kind : {Policy::kKind, Domain::kKind, Schedule::kKind}) {
    for (const ObjectPtr& object : snapshot.kindNamed(kind).invalid) {
      findings.push_back({"invalid-object",
                          Severity::Warning,
                          {object->meta.key(), "", object->meta.ns},
                          object->error,
                          "It has no effect until that is put right."});
    }
  }
  Gaps gaps;
  std::optional<Simulation> simulation;
  for (const Policy& policy : snapshot.all<Policy>().seenSoFar()) {
    const Subject subject{policy.meta.key(), "", policy.meta.ns};
    const PolicyReport report = reportOn(snapshot, policy);
    for (const PolicyProblem& problem : report.problems) {
      findings.push_back({std::string(problem.type),
                          problem.type == "policy-scale-in" ? Severity::Info : Severity::Warning, subject,
                          problem.message, problem.advice});
    }
    const auto found = departures(snapshot, policy, report, gaps, simulation);
    if (found.empty()) continue;
    std::vector<std::string> split;
    for (size_t i = 0; i < report.subsets.size(); ++i)
      split.push_back(fmt::format("{}={}", policy.subsets[i].name, report.subsets[i].pods));
    findings.push_back(
        {"policy-departure",
         Severity::Warning,
         subject,
         "Its pods depart from its split: " + join(found, "; "),
         "Running pods are never moved. With --enforce placement, `kubectl rollout restart` has them placed again.",
         {{"split", split}, {"outside", Amount(report.outside)}},
         snapshot.time,
         snapshot.origin == Origin::Files ? 0s : kLasting});
  }
}

}  // namespace allot
