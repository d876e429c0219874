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
std::vector<Toleration> readTolerations(const json::Value& list);

}  // namespace allot
