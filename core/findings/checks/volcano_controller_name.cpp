// volcano-controller-name: a Volcano scheduler serves a name that Volcano's controller was not given.

#include <fmt/core.h>

#include "core/findings/check.h"
#include "core/model/kinds/domain_list.h"

namespace allot {
namespace {

std::set<std::string> namesGivenToController(const Snapshot& snapshot) {
  std::set<std::string> names;
  for (const PodPtr& pod : snapshot.podIndex->volcano) {
    const VolcanoFlags& flags = *pod->constraints->volcano;
    if (!flags.isScheduler) names.insert(flags.schedulerNames.begin(), flags.schedulerNames.end());
  }
  return names;
}

}  // namespace

void checkVolcanoControllerName(const CheckInput& input, CheckOutput& output) {
  const std::set<std::string> given = namesGivenToController(input.snapshot);
  if (given.empty()) return;  // No controller can be seen.
  output.dependsOn(input.snapshot, Domain::kKind);
  for (const Domain& domain : domainsOf(input.snapshot)) {
    if (!domain.volcano) continue;
    std::vector<std::string> missing = domain.schedulerNames;
    std::erase_if(missing, [&](const std::string& name) { return given.contains(name); });
    if (missing.empty()) continue;
    output.findings.push_back(
        {.type = "volcano-controller-name",
         .severity = Severity::Warning,
         .subject = subjectOf(domain.meta),
         .message = fmt::format(
             "Volcano's controller wasn't given the scheduler name {}, so it makes no PodGroups for its pods",
             join(missing, ", ")),
         .advice = "Add --scheduler-name for it to the controller: allot domains --print volcano",
         .evidence = {{"schedulerNames", missing}}});
  }
}

}  // namespace allot
