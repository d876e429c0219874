#include "core/placement/domains.h"

#include "core/findings/finding.h"
#include "shared/base/error.h"

namespace allot {
namespace {

std::vector<std::string> nodesIn(const Snapshot& snapshot, const Domain& domain, const Domain* other = nullptr) {
  std::vector<std::string> names;
  for (const auto& [name, node] : snapshot.nodes()) {
    if (domain.contains(node->labels) && (other == nullptr || other->contains(node->labels))) names.push_back(name);
  }
  return names;
}

void checkMembership(const Snapshot& snapshot, const std::vector<Domain>& domains, std::vector<Finding>& findings) {
  for (const Domain& domain : domains) {
    const Subject subject{domain.meta.key(), "", domain.meta.ns};
    if (!domain.ignoredSelectors.empty()) {
      findings.push_back(
          {"volcano-selector-dropped",
           Severity::Warning,
           subject,
           fmt::format("Volcano silently drops --node-selector {}{}", join(domain.ignoredSelectors, ", "),
                       domain.labels.empty() ? ", and so takes every node" : ""),
           "Write each entry as key:value.",
           {{"dropped", domain.ignoredSelectors}}});
    }
    if (!snapshot.nodes().empty() && nodesIn(snapshot, domain).empty()) {
      findings.push_back({"domain-empty", Severity::Warning, subject, "No node belongs to it, so its pods stay Pending",
                          "Give nodes one of its labels, or correct its node selector."});
    }
    std::vector<std::string> others;
    std::set<std::string> shared;
    for (const Domain* other = &domain + 1; other != domains.data() + domains.size(); ++other) {
      const auto both = nodesIn(snapshot, domain, other);
      if (!both.empty()) others.push_back(other->meta.name);
      shared.insert(both.begin(), both.end());
    }
    if (others.empty()) continue;
    findings.push_back({"domain-overlap",
                        Severity::Warning,
                        subject,
                        fmt::format("It shares {} with {}, such as {}: two schedulers will spend the same room",
                                    counted(std::ssize(shared), "node"), join(others, ", "), *shared.begin()),
                        "Label the nodes so that each is in one domain.",
                        {{"domains", others}, {"nodes", Amount(std::ssize(shared))}}});
  }
}

void checkVolcanoController(const Snapshot& snapshot, const std::vector<Domain>& domains,
                            std::vector<Finding>& findings) {
  std::set<std::string> given;
  for (const PodPtr& pod : snapshot.podIndex->volcano) {
    const VolcanoFlags& flags = *pod->constraints->volcano;
    if (!flags.isScheduler) given.insert(flags.schedulerNames.begin(), flags.schedulerNames.end());
  }
  for (const Domain& domain : domains) {
    std::vector<std::string> missing = domain.schedulerNames;
    std::erase_if(missing, [&](const std::string& name) { return given.contains(name); });
    if (!domain.volcano || given.empty() || missing.empty()) continue;
    findings.push_back(
        {"volcano-controller-name",
         Severity::Warning,
         {domain.meta.key(), "", domain.meta.ns},
         fmt::format("Volcano's controller wasn't given the scheduler name {}, so it makes no PodGroups for its pods",
                     join(missing, ", ")),
         "Add --scheduler-name for it to the controller: allot domains --print volcano",
         {{"schedulerNames", missing}}});
  }
}

void checkSchedulerNames(const Snapshot& snapshot, const std::vector<Domain>& domains, std::vector<Finding>& findings) {
  ByName<const Pod*> waiting;
  for (const PodPtr& pod : snapshot.pods()) {
    const std::string& name = pod->constraints->schedulerName;
    if (name == kDefaultScheduler || pod->finished() || !pod->scheduling.gates.empty()) continue;
    if (pod->node.empty() && !pod->scheduling.seenByScheduler)
      waiting[fmt::format("{}/{}/{}", pod->owner.kind, pod->ns, pod->owner.name)] = pod.get();
  }
  for (const auto& entry : waiting) {
    const Pod& pod = *entry.second;
    const std::string& name = pod.constraints->schedulerName;
    // A real pod that nobody has looked at is proof, whatever a domain declares.
    const bool live = snapshot.origin == Origin::Cluster;
    if (!live && anyServes(domains, name)) continue;
    if (std::ranges::any_of(domains, [&](const Domain& domain) { return domain.volcano && domain.serves(name); }))
      continue;
    findings.push_back({"scheduler-unserved",
                        Severity::Warning,
                        {entry.first, "", pod.ns},
                        fmt::format("Nobody serves its scheduler name {}, so its pods stay Pending", name),
                        "Correct spec.schedulerName, start that scheduler, or enforce a SchedulerDomain of that name.",
                        {{"schedulerName", name}},
                        snapshot.time,
                        live ? 10s : 0s});
  }
}

}  // namespace

void checkDomains(const CheckInput& input, std::vector<Finding>& findings) {
  const std::vector<Domain> domains = domainsOf(input.snapshot);
  checkMembership(input.snapshot, domains, findings);
  checkVolcanoController(input.snapshot, domains, findings);
  checkSchedulerNames(input.snapshot, domains, findings);
}

}  // namespace allot
