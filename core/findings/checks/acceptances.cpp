// invalid-acceptance: an annotation or a FindingAcceptance has a mistake, and so doesn't accept what it is meant to.

#include <fmt/core.h>

#include "core/findings/checks/list.h"
#include "core/model/kinds/builtin.h"
#include "core/model/kinds/finding_acceptance.h"
#include "core/model/kinds/workload.h"
#include "shared/base/spelling.h"

namespace allot {
namespace {

std::vector<std::string> mistakesIn(const AcceptedTypes& accepted) {
  static const std::vector<std::string> kKnown = namesOfFindingTypes();
  std::vector<std::string> mistakes;
  if (!accepted.error.empty()) mistakes.push_back(accepted.error);
  for (const std::string& type : accepted.types) {
    if (std::ranges::count(kKnown, type) > 0) continue;
    const std::string closest = closestName(type, kKnown);
    mistakes.push_back(fmt::format("{} is no type of finding{}", quote(type),
                                   closest.empty() ? "" : fmt::format(" (did you mean {}?)", closest)));
  }
  return mistakes;
}

}  // namespace

void checkAcceptances(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  std::set<std::string> reported;
  const auto check = [&](const AcceptedTypes& accepted, const Subject& subject) {
    const std::vector<std::string> mistakes = mistakesIn(accepted);
    if (mistakes.empty() || !reported.insert(subject.object).second) return;
    output.findings.push_back({.type = "invalid-acceptance",
                               .severity = Severity::Warning,
                               .subject = subject,
                               .message = "Its acceptance of findings has a mistake: " + join(mistakes, "; "),
                               .advice = "Until that is put right, those findings are listed as usual."});
  };
  for (const std::string_view kind : Workload::kKinds) {
    for (const Workload& workload : workloadsOfKind(snapshot, kind).seenSoFar()) {
      if (workload.accepted && !workload.controller) check(*workload.accepted, subjectOf(workload.meta));
    }
  }
  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->accepted && !pod->finished()) check(*pod->accepted, workloadSubject(*pod));
  }
  for (const Namespace& ns : snapshot.all<Namespace>().seenSoFar()) {
    if (ns.accepted) check(*ns.accepted, {.object = ns.meta.key(), .ns = ns.meta.name});
  }
  for (const auto& [name, node] : snapshot.nodes()) {
    if (node->accepted) check(*node->accepted, nodeSubject(name));
  }
  const Index<FindingAcceptance> acceptances = snapshot.all<FindingAcceptance>().seenSoFar();
  for (const FindingAcceptance& acceptance : acceptances) check(acceptance.accepted, subjectOf(acceptance.meta));
  for (const ObjectPtr& invalid : acceptances.invalid()) check({.error = invalid->error}, subjectOf(invalid->meta));
}

}  // namespace allot
