#include "core/scheduler/framework/pod_matcher.h"

#include <algorithm>

namespace allot {
namespace {

/// The API server gives it to every namespace, but a file may lack it.
constexpr std::string_view kNamespaceNameLabel = "kubernetes.io/metadata.name";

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
  const bool namespaceListed = lists(pod.ns);
  if (!namespaceListed && !namespaceSelector_) return false;
  if (!selector_ || !allot::matches(*selector_, pod.labels)) return false;
  if (namespaceListed || namespaceSelector_->empty()) return true;

  const Namespace* known = namespaces.find("", pod.ns);
  Labels labels = known == nullptr ? Labels() : known->labels;
  labels[std::string(kNamespaceNameLabel)] = pod.ns;
  return allot::matches(*namespaceSelector_, labels);
}

bool PodMatcher::readsNamespaceLabels() const {
  const auto isAboutLabel = [](const Requirement& requirement) { return requirement.key != kNamespaceNameLabel; };
  return selector_ && namespaceSelector_ && std::ranges::any_of(*namespaceSelector_, isAboutLabel);
}

bool PodMatcher::readsNamespaceLabelsFor(const Pod& pod) const {
  return selector_ && readsNamespaceLabels() && !lists(pod.ns) && allot::matches(*selector_, pod.labels);
}

std::string PodMatcher::key() const {
  std::string key = (selector_ ? formatSelector(*selector_) : "!") + "|" + join(namespaces_, ",");
  if (namespaceSelector_) key += "|" + formatSelector(*namespaceSelector_);
  return key;
}

}  // namespace allot
