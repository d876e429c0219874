#pragma once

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
  bool hasEmptySelector() const { return selector_ && selector_->empty(); }
  /// Two matchers that have the same key match the same pods.
  std::string key() const;

 private:
  std::optional<Selector> selector_;  ///< Without one, no pod matches.
  std::vector<std::string> namespaces_;
  std::optional<Selector> namespaceSelector_;
};

}  // namespace allot
