#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/model/index.h"
#include "core/model/kinds/builtin.h"
#include "core/model/pod.h"

namespace allot {

/// The pods that one affinity term or spread constraint selects.
class PodMatcher {
 public:
  /// `owner` is the pod that has the term. It gives the default namespace, and the values for `matchLabelKeys`.
  PodMatcher(const PodAffinityTerm& term, const Pod& owner);

  bool matches(const Pod& pod, const Index<Namespace>& namespaces) const;
  /// Whether it could select a pod of this namespace, whatever the namespace's labels are.
  bool mayMatchIn(std::string_view ns) const { return namespaceSelector_ || lists(ns); }
  /// Whether it takes a Namespace object to tell which pods it selects.
  bool readsNamespaceLabels() const;
  /// Whether it takes a Namespace object to tell if it selects this pod.
  bool readsNamespaceLabelsFor(const Pod& pod) const;
  const std::optional<Selector>& selector() const { return selector_; }
  bool hasEmptySelector() const { return selector_ && selector_->empty(); }
  /// Two matchers that have the same key match the same pods.
  std::string key() const;

 private:
  bool lists(std::string_view ns) const { return std::ranges::find(namespaces_, ns) != namespaces_.end(); }

  std::optional<Selector> selector_;  ///< Without one, no pod matches.
  std::vector<std::string> namespaces_;
  std::optional<Selector> namespaceSelector_;
};

}  // namespace allot
