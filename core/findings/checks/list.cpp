#include "core/findings/checks/list.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/model/notice_codes.h"

// Every type of finding: its name, who may see it, what its check costs, and the check. To add a type, write its check
// in a new file in this folder, and add a line here. It is a macro so that the line also declares the check.
// clang-format off
#define ALLOT_FINDING_TYPES(TYPE)                                                  \
  TYPE("cpu-overcommit",           Cluster,      Low,  checkOvercommit)            \
  TYPE("memory-overcommit",        Cluster,      Low,  checkOvercommit)            \
  TYPE("full-but-idle",            Cluster,      Low,  checkFullButIdle)           \
  TYPE("agent-silent",             Cluster,      Low,  checkAgentSilent)           \
  TYPE("history-damaged",          Cluster,      Low,  checkHistoryDamaged)        \
  TYPE("missing-limits",           OwnNamespace, Low,  checkMissingResources)      \
  TYPE("missing-requests",         OwnNamespace, Low,  checkMissingResources)      \
  TYPE("crash-loop",               OwnNamespace, Low,  checkCrashLoop)             \
  TYPE("pods-pending",             OwnNamespace, Low,  checkPodsPending)           \
  TYPE("rollout-stuck",            Cluster,      Low,  checkRolloutStuck)          \
  TYPE("quota-exhausted",          Cluster,      Low,  checkQuotaExhausted)        \
  TYPE("memory-near-limit",        OwnNamespace, Low,  checkMemoryNearLimit)       \
  TYPE("cpu-throttling",           OwnNamespace, Low,  checkCpuThrottling)         \
  TYPE("contention",               OwnNamespace, Low,  checkContention)            \
  TYPE("memory-limit-raised",      OwnNamespace, Low,  checkResizes)               \
  TYPE("resize-undo-blocked",      OwnNamespace, Low,  checkResizes)               \
  TYPE("drift",                    OwnNamespace, Low,  checkDrift)                 \
  TYPE("orphan-cgroup",            Cluster,      Low,  checkOrphanCgroup)          \
  TYPE("invalid-object",           Cluster,      Low,  checkInvalidObject)         \
  TYPE("invalid-acceptance",       OwnNamespace, Low,  checkAcceptances)           \
  TYPE("policy-conflict",          Cluster,      Low,  checkPolicies)              \
  TYPE("policy-deletion-cost",     Cluster,      Low,  checkPolicies)              \
  TYPE("policy-departure",         Cluster,      Low,  checkPolicies)              \
  TYPE("policy-ratios",            Cluster,      Low,  checkPolicies)              \
  TYPE("policy-scale-in",          Cluster,      Low,  checkPolicies)              \
  TYPE("domain-empty",             Cluster,      Low,  checkDomainNodes)           \
  TYPE("domain-overlap",           Cluster,      Low,  checkDomainNodes)           \
  TYPE("volcano-selector-dropped", Cluster,      Low,  checkDomainNodes)           \
  TYPE("volcano-controller-name",  Cluster,      Low,  checkVolcanoControllerName) \
  TYPE("scheduler-unserved",       Cluster,      Low,  checkSchedulerUnserved)     \
  TYPE("schedule-failing",         Cluster,      Low,  checkScheduleFailing)       \
  TYPE("schedule-fights-hpa",      Cluster,      Low,  checkScheduleFightsHpa)     \
  TYPE("schedule-undone",          Cluster,      Low,  checkScheduleUndone)        \
  TYPE("forecast-shortfall",       Cluster,      High, checkForecastShortfall)
// clang-format on

namespace allot {

#define ALLOT_DECLARE_CHECK(name, visibility, cost, check) void check(const CheckInput& input, CheckOutput& output);
ALLOT_FINDING_TYPES(ALLOT_DECLARE_CHECK)

namespace {

#define ALLOT_LIST_TYPE(name, visibility, cost, check) \
  {name, FindingType::Visibility::visibility, CheckCost::cost, check},
constexpr FindingType kTypes[] = {ALLOT_FINDING_TYPES(ALLOT_LIST_TYPE)};

void recordSkipped(Check check, const Gaps& gaps, CheckResults& results) {
  for (const FindingType& type : kTypes) {
    if (type.check == check) results.skippedTypes.emplace(type.name);
  }
  for (const Notice& gap : gaps.unknowns()) {
    if (gap.about) results.incompleteKinds.insert(gap.about->kind);
  }
}

}  // namespace

std::span<const FindingType> findingTypes() { return kTypes; }

std::vector<std::string> namesOfFindingTypes() {
  std::vector<std::string> names;
  for (const FindingType& type : findingTypes()) names.emplace_back(type.name);
  return names;
}

bool isVisibleInOwnNamespace(std::string_view type) {
  const FindingType* found = std::ranges::find(kTypes, type, &FindingType::name);
  return found != std::end(kTypes) && found->visibility == FindingType::Visibility::OwnNamespace;
}

void CheckResults::add(const CheckResults& other) {
  findings.insert(findings.end(), other.findings.begin(), other.findings.end());
  skippedTypes.insert(other.skippedTypes.begin(), other.skippedTypes.end());
  incompleteKinds.insert(other.incompleteKinds.begin(), other.incompleteKinds.end());
}

Notices CheckResults::notices() const {
  if (skippedTypes.empty()) return {};
  const std::string kinds = join({incompleteKinds.begin(), incompleteKinds.end()}, ", ");
  const std::string types = join({skippedTypes.begin(), skippedTypes.end()}, ", ");
  return {{notice::kChecksSkipped, std::nullopt,
           fmt::format("until all {} objects can be read, these findings neither open nor close: {}", kinds, types)}};
}

CheckResults runChecks(const CheckInput& input, CheckCost cost) {
  CheckResults results;
  std::vector<Check> done;
  for (const FindingType& type : kTypes) {
    if (type.cost != cost || std::ranges::count(done, type.check) > 0) continue;
    done.push_back(type.check);
    CheckOutput output;
    type.check(input, output);
    if (output.gaps.empty()) {
      std::ranges::move(output.findings, std::back_inserter(results.findings));
    } else {
      recordSkipped(type.check, output.gaps, results);
    }
  }
  return results;
}

Notices domainProblems(const Snapshot& snapshot) {
  CheckOutput output;
  for (const Check check : {checkDomainNodes, checkVolcanoControllerName, checkSchedulerUnserved}) {
    check({snapshot, {}, {}}, output);
  }
  Notices notices;
  for (const Finding& finding : output.findings) {
    if (finding.timeout > 0s) continue;  // One look can't tell whether this one lasts.
    notices.push_back({notice::kDomainProblem, std::nullopt, finding.subject.object + ": " + finding.message});
  }
  output.gaps.addTo(notices);
  return notices;
}

}  // namespace allot
