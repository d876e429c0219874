#include "core/model/constraints.h"

#include <algorithm>

namespace allot {

namespace {

/// Kubernetes compares only numbers that are written in their plainest form.
std::optional<int64_t> taintValueAsNumber(const std::string& value) {
  const std::optional<int64_t> number = parseInteger(value);
  return number && std::to_string(*number) == value ? number : std::nullopt;
}

/// An unknown operator is taken in the pod's favour, and the scheduler notes a gap for it.
bool toleratesValue(const Toleration& toleration, const std::string& value) {
  const std::string& op = toleration.op;
  if (op.empty() || op == "Equal") return toleration.value == value;
  if (op != "Gt" && op != "Lt") return true;
  const std::optional<int64_t> bound = taintValueAsNumber(toleration.value);
  const std::optional<int64_t> number = taintValueAsNumber(value);
  return bound && number && (op == "Gt" ? *number > *bound : *number < *bound);
}

}  // namespace

bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& it) {
    return (it.effect.empty() || it.effect == taint.effect) && (it.key.empty() || it.key == taint.key) &&
           toleratesValue(it, taint.value);
  });
}

bool toleratesAll(const std::vector<Toleration>& tolerations, const std::vector<Taint>& taints) {
  return std::ranges::all_of(taints, [&](const Taint& taint) { return tolerates(tolerations, taint); });
}

bool isEvictedBy(const std::vector<Toleration>& tolerations, const Taint& taint) {
  const auto hasTimeLimit = [&](const Toleration& it) { return it.seconds && tolerates({it}, taint); };
  return !tolerates(tolerations, taint) || std::ranges::any_of(tolerations, hasTimeLimit);
}

const ConstraintsPtr& noConstraints() {
  static const ConstraintsPtr kNone = std::make_shared<const Constraints>();
  return kNone;
}

bool matchesAny(const std::vector<NodeSelectorTerm>& terms, const std::string& name, const Labels& labels) {
  return std::ranges::any_of(terms, [&](const NodeSelectorTerm& term) {
    if (term.fields.empty()) return !term.labels.empty() && matches(term.labels, labels);
    return matches(term.labels, labels) && matches(term.fields, {{"metadata.name", name}});
  });
}

bool selectsNode(const Constraints& constraints, const std::string& name, const Labels& labels) {
  return includes(labels, constraints.nodeSelector) &&
         (constraints.nodeAffinity.empty() || matchesAny(constraints.nodeAffinity, name, labels));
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
