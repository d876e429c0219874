// volcano-selector-dropped, domain-empty and domain-overlap: a scheduler domain doesn't have the nodes that it should.

#include <fmt/core.h>

#include <span>

#include "core/findings/check.h"
#include "core/model/kinds/domain_list.h"

namespace allot {
namespace {

std::vector<const Node*> nodesIn(const Snapshot& snapshot, const Domain& domain) {
  std::vector<const Node*> nodes;
  for (const auto& entry : snapshot.nodes()) {
    if (domain.contains(entry.second->labels)) nodes.push_back(entry.second.get());
  }
  return nodes;
}

Finding describeIgnoredSelectors(const Domain& domain) {
  return {.type = "volcano-selector-dropped",
          .severity = Severity::Warning,
          .subject = subjectOf(domain.meta),
          .message = fmt::format("Volcano silently drops --node-selector {}{}", join(domain.ignoredSelectors, ", "),
                                 domain.labels.empty() ? ", and so takes every node" : ""),
          .advice = "Write each entry as key:value.",
          .evidence = {{"dropped", domain.ignoredSelectors}}};
}

Finding describeEmpty(const Domain& domain) {
  return {.type = "domain-empty",
          .severity = Severity::Warning,
          .subject = subjectOf(domain.meta),
          .message = "No node belongs to it, so its pods stay Pending",
          .advice = "Give nodes one of its labels, or correct its node selector."};
}

/// Reports the `others` that also contain some of the domain's `nodes`.
void checkOverlap(const Domain& domain, const std::vector<const Node*>& nodes, std::span<const Domain> others,
                  CheckOutput& output) {
  std::vector<std::string> overlapping;
  std::set<std::string> sharedNodes;
  for (const Domain& other : others) {
    bool overlaps = false;
    for (const Node* node : nodes) {
      if (!other.contains(node->labels)) continue;
      overlaps = true;
      sharedNodes.insert(node->name);
    }
    if (overlaps) overlapping.push_back(other.meta.name);
  }
  if (overlapping.empty()) return;
  output.findings.push_back(
      {.type = "domain-overlap",
       .severity = Severity::Warning,
       .subject = subjectOf(domain.meta),
       .message = fmt::format("It shares {} with {}, such as {}: two schedulers will spend the same room",
                              counted(std::ssize(sharedNodes), "node"), join(overlapping, ", "), *sharedNodes.begin()),
       .advice = "Label the nodes so that each is in one domain.",
       .evidence = {{"domains", overlapping}, {"nodes", Amount(std::ssize(sharedNodes))}}});
}

}  // namespace

void checkDomainNodes(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  output.dependsOn(snapshot, Domain::kKind);
  const std::vector<Domain> domains = domainsOf(snapshot);
  for (size_t i = 0; i < domains.size(); ++i) {
    const Domain& domain = domains[i];
    const std::vector<const Node*> nodes = nodesIn(snapshot, domain);
    if (!domain.ignoredSelectors.empty()) output.findings.push_back(describeIgnoredSelectors(domain));
    // Manifests that hold no nodes at all say nothing about which nodes a domain has.
    if (nodes.empty() && !snapshot.nodes().empty()) output.findings.push_back(describeEmpty(domain));
    // An overlap is reported once, for the first of the two domains.
    checkOverlap(domain, nodes, std::span(domains).subspan(i + 1), output);
  }
}

}  // namespace allot
