#include "core/placement/domains.h"

#include <algorithm>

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

bool requiresAll(const NodeSelectorTerm& term, const Selector& requirements) {
  return std::ranges::all_of(requirements,
                             [&](const Requirement& each) { return std::ranges::count(term.labels, each) > 0; });
}

/// Whether each of `terms` already requires all of `outside`, and all of one of `inside` unless that is empty.
bool isConfined(const std::vector<NodeSelectorTerm>& terms, const std::vector<NodeSelectorTerm>& inside,
                const Selector& outside) {
  return !terms.empty() && std::ranges::all_of(terms, [&](const NodeSelectorTerm& term) {
    if (term.labels.empty() && term.fields.empty()) return true;  // It matches no node.
    const auto holds = [&](const NodeSelectorTerm& own) { return requiresAll(term, own.labels); };
    return requiresAll(term, outside) && (inside.empty() || std::ranges::any_of(inside, holds));
  });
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
  std::vector<NodeSelectorTerm> ownTerms;
  Selector outsideExclusiveDomains;
  for (const Domain& domain : domains) {
    // A Volcano scheduler keeps to its domain by itself.
    if (!domain.enforce || domain.volcano) continue;
    if (domain.serves(constraints.schedulerName)) {
      isServed = true;
      mayUseAllNodes = mayUseAllNodes || domain.labels.empty();
      append(ownTerms, termsOf(domain));
    } else if (domain.exclusive) {
      append(outsideExclusiveDomains, requirementsOf(domain, Requirement::Operator::NotIn));
    }
  }

  DomainMutation mutation{.toStockScheduler = isServed && constraints.schedulerName != kDefaultScheduler};
  if (mayUseAllNodes) ownTerms.clear();
  if (ownTerms.empty() && outsideExclusiveDomains.empty()) return mutation;
  // The API server sends a pod again if a later webhook has changed it.
  if (isConfined(constraints.nodeAffinity, ownTerms, outsideExclusiveDomains)) return mutation;

  std::vector<NodeSelectorTerm> insideOwnDomains;
  for (const NodeSelectorTerm& term : ownTerms) {
    append(insideOwnDomains, withRequirements(constraints.nodeAffinity, term.labels));
  }
  mutation.nodeAffinity =
      withRequirements(ownTerms.empty() ? constraints.nodeAffinity : insideOwnDomains, outsideExclusiveDomains);
  return mutation;
}

}  // namespace allot
