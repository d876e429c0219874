#pragma once

#include "core/placement/what_if/what_if.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {

/// "-POD" for each removed pod, "^POD" for each preempted one, "+NODE" for each added one, "?CODE" for each that stays
/// Pending or is never created, and "!CODE" for each blocker.
inline std::string summaryOf(const Outcome& outcome) {
  std::vector<std::string> parts;
  for (const Placement& placement : outcome.placements) {
    for (const PodPlacement& pod : placement.remove) parts.push_back("-" + pod.pod);
    for (const Victim& victim : placement.preempt) parts.push_back("^" + victim.pod);
    for (const PodPlacement& pod : placement.add) parts.push_back("+" + pod.node);
    for (const PodPlacement& pod : placement.pending) parts.push_back("?" + pod.reasons.begin()->first.code);
  }
  for (const Reason& blocker : outcome.blockers) parts.push_back("!" + blocker.code);
  return join(parts, " ");
}

/// The verdict, the summary, and the codes of the notices in brackets.
inline std::string answerOf(const Outcome& outcome) {
  Notices notices;
  outcome.gaps.addTo(notices);
  for (const Placement& placement : outcome.placements) {
    notices.insert(notices.end(), placement.notes.begin(), placement.notes.end());
  }
  std::vector<std::string> parts{std::string(nameOf(outcome.verdict())), summaryOf(outcome)};
  if (!notices.empty()) parts.push_back("(" + codesOf(notices) + ")");
  std::erase(parts, "");
  return join(parts, " ");
}

inline std::string web(const std::string& name, const std::string& node, const std::string& requests = "cpu: 1",
                       const std::string& status = "") {
  return pod(name, {.node = node, .requests = requests, .labels = "app: web", .status = status});
}

/// A workload "web" with `members` in its spec, which need not include `replicas`.
inline std::string webWorkload(const std::string& kind, const std::string& members, const std::string& requests,
                               const std::string& podSpec = "") {
  const std::string container = "containers: [{name: c, resources: {requests: {" + requests + "}}}]";
  return object(kind == "Job" ? "batch/v1" : "apps/v1", kind, "web",
                "spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {" +
                    container + ", " + podSpec + "}}, " + members + "}");
}

constexpr const char* kUnready = "phase: Running, conditions: [{type: PodScheduled}, {type: Ready, status: 'False'}]";

}  // namespace allot::test::manifest
