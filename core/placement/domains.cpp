#include "core/placement/domains.h"

#include <set>

namespace allot {
namespace {

Domain domainOfVolcano(const Pod& pod) {
  const VolcanoFlags& flags = *pod.constraints->volcano;
  Domain domain{.schedulerNames = flags.schedulerNames, .volcano = true};
  domain.meta = {pod.owner.kind, pod.ns, pod.owner.name};
  for (const auto& entry : flags.nodeSelector) {
    if (std::ranges::count(entry, ':') != 1) {
      domain.ignoredSelectors.push_back(entry);
      continue;
    }
    domain.labels.emplace_back(trim(entry.substr(0, entry.find(':'))), trim(entry.substr(entry.find(':') + 1)));
  }
  return domain;
}

template <class T>
bool sameMembers(const std::vector<T>& a, const std::vector<T>& b) {
  return std::set<T>(a.begin(), a.end()) == std::set<T>(b.begin(), b.end());
}

Selector byKey(const Domain& domain, Requirement::Operator op) {
  ByName<std::vector<std::string>> values;
  for (const auto& [key, value] : domain.labels) values[key].push_back(value);
  Selector selector;
  for (const auto& [key, list] : values) selector.push_back({key, op, list});
  return selector;
}

}  // namespace

std::vector<Domain> domainsOf(const Snapshot& snapshot) {
  const Index<Domain> objects = snapshot.all<Domain>().seenSoFar();
  std::vector<Domain> domains(objects.begin(), objects.end());
  std::set<std::string> seen;
  for (const PodPtr& pod : snapshot.podIndex->volcano) {
    if (!pod->constraints->volcano->isScheduler) continue;
    Domain served = domainOfVolcano(*pod);
    if (!seen.insert(served.meta.key()).second) continue;
    bool described = false;
    for (size_t i = 0; i < objects.size(); ++i) {
      Domain& known = domains[i];
      known.volcano = known.volcano ||
                      std::ranges::any_of(served.schedulerNames, [&](const auto& name) { return known.serves(name); });
      if (!sameMembers(known.schedulerNames, served.schedulerNames) || !sameMembers(known.labels, served.labels))
        continue;
      known.ignoredSelectors = served.ignoredSelectors;
      described = true;
    }
    if (!described) domains.push_back(std::move(served));
  }
  return domains;
}

bool anyServes(const std::vector<Domain>& domains, std::string_view schedulerName) {
  return std::ranges::any_of(domains, [&](const Domain& domain) { return domain.serves(schedulerName); });
}

std::string domainObstacle(const std::vector<Domain>& domains, const Pod& pod, const Labels& node) {
  const Domain* own = nullptr;
  bool inside = false;
  for (const Domain& domain : domains) {
    const bool member = domain.serves(pod.constraints->schedulerName), holds = domain.contains(node);
    if (member) own = &domain;
    inside = inside || (member && holds);
    if (!member && holds && domain.exclusive && !pod.isDaemonOrStatic())
      return "node(s) were reserved for scheduler domain " + domain.meta.name;
  }
  return own == nullptr || inside ? "" : "node(s) were outside scheduler domain " + own->meta.name;
}

std::vector<NodeSelectorTerm> termsOf(const Domain& domain) {
  std::vector<NodeSelectorTerm> terms;
  for (const Requirement& requirement : byKey(domain, Requirement::Operator::In)) terms.push_back({{requirement}});
  return terms;
}

DomainMutation mutationFor(const std::vector<Domain>& domains, const Constraints& constraints) {
  bool member = false, anywhere = false;
  std::vector<NodeSelectorTerm> inside;
  Selector outside;
  for (const Domain& domain : domains) {
    if (!domain.enforce || domain.volcano) continue;
    if (domain.serves(constraints.schedulerName)) {
      member = true;
      anywhere = anywhere || domain.labels.empty();
      for (const NodeSelectorTerm& term : termsOf(domain)) {
        for (NodeSelectorTerm& both : withRequirements(constraints.nodeAffinity, term.labels))
          inside.push_back(std::move(both));
      }
    } else if (domain.exclusive) {
      for (Requirement& requirement : byKey(domain, Requirement::Operator::NotIn))
        outside.push_back(std::move(requirement));
    }
  }
  DomainMutation mutation{.toStockScheduler = member && constraints.schedulerName != kDefaultScheduler};
  const bool held = member && !anywhere;
  if (held || !outside.empty())
    mutation.nodeAffinity = withRequirements(held ? inside : constraints.nodeAffinity, outside);
  return mutation;
}

}  // namespace allot
