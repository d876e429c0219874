#include "core/scheduler/framework/pod_matcher.h"

#include <algorithm>

namespace allot {
namespace {

void addLabelKeys(Selector& selector, const std::vector<std::string>& keys, Requirement::Operator op,
                  const Pod& owner) {
  for (const std::string& key : keys) {
    if (const std::string* value = lookup(owner.labels, key)) selector.push_back({key, op, {*value}});
  }
}

}  // namespace

PodMatcher::PodMatcher(const PodAffinityTerm& term, const Pod& owner)
    : selector_(term.selector), namespaces_(term.namespaces), namespaceSelector_(term.namespaceSelector) {
  if (namespaces_.empty() && !namespaceSelector_) namespaces_.push_back(owner.ns);
  if (!selector_) return;
  addLabelKeys(*selector_, term.matchLabelKeys, Requirement::Operator::In, owner);
  addLabelKeys(*selector_, term.mismatchLabelKeys, Requirement::Operator::NotIn, owner);
}

bool PodMatcher::matches(const Pod& pod, const Index<Namespace>& namespaces) const {
  const bool namespaceListed = std::ranges::find(namespaces_, pod.ns) != namespaces_.end();
  if (!namespaceListed && !namespaceSelector_) return false;
  if (!selector_ || !allot::matches(*selector_, pod.labels)) return false;
  if (namespaceListed) return true;

  const Namespace* known = namespaces.find("", pod.ns);
  Labels labels = known == nullptr ? Labels() : known->labels;
  labels["kubernetes.io/metadata.name"] = pod.ns;  // The API server adds it, but a file may lack it.
  return allot::matches(*namespaceSelector_, labels);
}

std::string PodMatcher::key() const {
  std::string key = (selector_ ? formatSelector(*selector_) : "!") + "|" + join(namespaces_, ",");
  if (namespaceSelector_) key += "|" + formatSelector(*namespaceSelector_);
  return key;
}

}  // namespace allot
