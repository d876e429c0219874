#include "core/model/constraints.h"

#include <algorithm>

namespace allot {

bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& it) {
    return (it.effect.empty() || it.effect == taint.effect) && (it.key.empty() || it.key == taint.key) &&
           (it.op == "Exists" || it.value == taint.value);
  });
}

bool toleratesAll(const std::vector<Toleration>& tolerations, const std::vector<Taint>& taints) {
  return std::ranges::all_of(taints, [&](const Taint& taint) { return tolerates(tolerations, taint); });
}

const ConstraintsPtr& noConstraints() {
  static const ConstraintsPtr kNone = std::make_shared<const Constraints>();
  return kNone;
}

bool selectsNode(const Constraints& constraints, const std::string& name, const Labels& labels) {
  const auto holds = [&](const NodeSelectorTerm& term) {
    if (term.fields.empty()) return !term.labels.empty() && matches(term.labels, labels);
    return matches(term.labels, labels) && matches(term.fields, {{"metadata.name", name}});
  };
  return includes(labels, constraints.nodeSelector) &&
         (constraints.nodeAffinity.empty() || std::ranges::any_of(constraints.nodeAffinity, holds));
}

std::vector<NodeSelectorTerm> withRequirements(std::vector<NodeSelectorTerm> terms, const Selector& more) {
  if (terms.empty() && !more.empty()) return {{more}};
  for (NodeSelectorTerm& term : terms) {
    // Adding to an empty term would widen it.
    if (!term.labels.empty() || !term.fields.empty()) term.labels.insert(term.labels.end(), more.begin(), more.end());
  }
  return terms;
}

}  // namespace allot
