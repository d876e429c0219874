// The findings about a ResourcePolicy: the problems in its report, and pods that depart from its split.

#include <fmt/core.h>

#include <optional>

#include "core/findings/check.h"
#include "core/placement/policy_report.h"
#include "core/scheduler/simulation.h"

namespace allot {
namespace {

/// This is longer than a rollout or a scale-in usually takes.
constexpr Duration kDepartureTimeout = 5min;

/// Tells whether a subset has room. It builds its simulation at the first question, since most runs ask none.
class SubsetProbe {
 public:
  SubsetProbe(const Snapshot& snapshot, Gaps& gaps) : snapshot_(snapshot), gaps_(gaps) {}

  /// Whether one more of the policy's pods would fit in `subset`. The policy must have a pod.
  bool hasRoom(const Policy& policy, const Subset& subset) {
    if (!simulation_) simulation_.emplace(snapshot_, gaps_);
    const Pod pod = replacementOf(*podsOf(snapshot_, policy).back());
    return simulation_->selectNode({pod, constraintsInSubset(pod, subset)}).has_value();
  }

 private:
  const Snapshot& snapshot_;
  Gaps& gaps_;
  std::optional<Simulation> simulation_;
};

/// Whether the subset at `index` has fewer pods than in the `ideal` split, while later subsets have more.
bool hasSpilledOver(const Policy& policy, const PolicyReport& report, const std::vector<int64_t>& ideal, size_t index) {
  // With a ratio, which subset gets the odd pod depends on the order of scaling, so a subset may be one short.
  const std::optional<Ratio>& ratio = policy.subsets[index].ratio;
  const int64_t tolerance = ratio && ratio->parts < Ratio::kOne ? 1 : 0;
  int64_t laterExcess = 0;
  for (size_t later = index + 1; later < ideal.size(); ++later)
    laterExcess += report.subsets[later].pods - ideal[later];
  return report.subsets[index].pods + tolerance < ideal[index] && laterExcess > 0;
}

/// The ways in which the policy's pods are not where it wants them. To spill over from a subset that has no room is
/// what a policy is for, so that doesn't count.
std::vector<std::string> findDepartures(const Policy& policy, const PolicyReport& report, SubsetProbe& probe) {
  int64_t total = report.outside + report.gated;
  for (const auto& subset : report.subsets) total += subset.pods;
  const std::vector<int64_t> ideal = idealSplit(policy, total);

  std::vector<std::string> departures;
  if (report.outside > 0) departures.push_back(counted(report.outside, "pod") + " outside all subsets");
  for (size_t i = 0; i < policy.subsets.size(); ++i) {
    const Subset& subset = policy.subsets[i];
    const int64_t pods = report.subsets[i].pods;
    const bool overBound = pods > 0 && isFull(subset, pods - 1, total);
    if (overBound) departures.push_back(fmt::format("{} holds {}, which is over its bound", subset.name, pods));
    if (hasSpilledOver(policy, report, ideal, i) && probe.hasRoom(policy, subset)) {
      departures.push_back(fmt::format("{} holds {} of its {} and has room, while later subsets hold the rest",
                                       subset.name, pods, ideal[i]));
    }
  }
  return departures;
}

Finding describeDepartures(const Snapshot& snapshot, const Policy& policy, const PolicyReport& report,
                           const std::vector<std::string>& departures) {
  std::vector<std::string> split;
  split.reserve(report.subsets.size());
  for (size_t i = 0; i < report.subsets.size(); ++i) {
    split.push_back(fmt::format("{}={}", policy.subsets[i].name, report.subsets[i].pods));
  }
  return {
      .type = "policy-departure",
      .severity = Severity::Warning,
      .subject = subjectOf(policy.meta),
      .message = "Its pods depart from its split: " + join(departures, "; "),
      .advice =
          "Running pods are never moved. With --enforce placement, `kubectl rollout restart` has them placed again.",
      .evidence = {{"split", split}, {"outside", Amount(report.outside)}},
      .observed = snapshot.time,
      .timeout = unlessFromFiles(snapshot, kDepartureTimeout)};
}

}  // namespace

void checkPolicies(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  const Index<Policy> policies = snapshot.all<Policy>().notingGap(output.gaps);
  if (policies.empty()) return;
  output.dependsOnCurrentPods(snapshot);
  SubsetProbe probe(snapshot, output.gaps);
  for (const Policy& policy : policies) {
    const PolicyReport report = reportOn(snapshot, policy);
    for (const PolicyProblem& problem : report.problems) {
      output.findings.push_back({.type = std::string(problem.type),
                                 .severity = problem.type == "policy-scale-in" ? Severity::Info : Severity::Warning,
                                 .subject = subjectOf(policy.meta),
                                 .message = problem.message,
                                 .advice = problem.advice});
    }
    const std::vector<std::string> departures = findDepartures(policy, report, probe);
    if (!departures.empty()) output.findings.push_back(describeDepartures(snapshot, policy, report, departures));
  }
}

}  // namespace allot
