#include "core/placement/domains.h"

namespace allot {
namespace {

/// One requirement for each of the domain's label keys, with all the values of that key.
Selector requirementsOf(const Domain& domain, Requirement::Operator op) {
  ByName<std::vector<std::string>> valuesByKey;
  for (const auto& [key, value] : domain.labels) valuesByKey[key].push_back(value);
  Selector selector;
  for (const auto& [key, values] : valuesByKey) selector.push_back({key, op, values});
  return selector;
}

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace

std::vector<NodeSelectorTerm> termsOf(const Domain& domain) {
  std::vector<NodeSelectorTerm> terms;
  for (const Requirement& requirement : requirementsOf(domain, Requirement::Operator::In)) {
    terms.push_back({{requirement}});
  }
  return terms;
}

DomainMutation mutationFor(const std::vector<Domain>& domains, const Constraints& constraints) {
  bool isServed = false;
  bool mayUseAllNodes = false;
  std::vector<NodeSelectorTerm> insideOwnDomains;
  Selector outsideExclusiveDomains;
  for (const Domain& domain : domains) {
    // A Volcano scheduler keeps to its domain by itself.
    if (!domain.enforce || domain.volcano) continue;
    if (domain.serves(constraints.schedulerName)) {
      isServed = true;
      mayUseAllNodes = mayUseAllNodes || domain.labels.empty();
      for (const NodeSelectorTerm& term : termsOf(domain)) {
        append(insideOwnDomains, withRequirements(constraints.nodeAffinity, term.labels));
      }
    } else if (domain.exclusive) {
      append(outsideExclusiveDomains, requirementsOf(domain, Requirement::Operator::NotIn));
    }
  }

  DomainMutation mutation{.toStockScheduler = isServed && constraints.schedulerName != kDefaultScheduler};
  const bool isRestricted = isServed && !mayUseAllNodes;
  if (isRestricted || !outsideExclusiveDomains.empty()) {
    mutation.nodeAffinity =
        withRequirements(isRestricted ? insideOwnDomains : constraints.nodeAffinity, outsideExclusiveDomains);
  }
  return mutation;
}

}  // namespace allot
