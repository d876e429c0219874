#pragma once

#include "core/model/constraints.h"
#include "shared/json/value.h"

namespace allot {

/// As Kubernetes spells them, in the order of Requirement::Operator.
constexpr std::array<std::string_view, 6> kSelectorOperators{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};

/// Specs that say the same share one result, which saves memory and lets placement reuse its work.
ConstraintsPtr readConstraints(const json::Value& spec);

/// A list of {key, operator, values}.
Selector readExpressions(const json::Value& list);
/// `matchLabels` and `matchExpressions`. Empty where the value is absent.
std::optional<Selector> readLabelSelector(const json::Value& value);
/// `value` is the object that has `nodeSelectorTerms`.
std::vector<NodeSelectorTerm> readNodeSelector(const json::Value& value);
/// `affinity` is a `nodeAffinity`.
std::vector<NodeSelectorTerm> readRequiredNodes(const json::Value& affinity);
std::vector<PreferredNodeTerm> readPreferredNodes(const json::Value& affinity);
/// Appends each of a list of topology spread constraints to `hard` or to `soft`.
void readSpread(const json::Value& list, std::vector<TopologySpreadConstraint>& hard,
                std::vector<TopologySpreadConstraint>& soft);
/// Throws where it is absent, or outside the bounds.
int64_t readIntegerBetween(const json::Value& value, int64_t least, int64_t most);
std::vector<Toleration> readTolerations(const json::Value& list);

}  // namespace allot
