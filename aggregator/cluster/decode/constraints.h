#pragma once

#include "core/model/constraints.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot {

/// Specs that say the same share one result, which saves memory and lets placement reuse its work.
ConstraintsPtr readConstraints(const json::Value& spec);

/// A list of {key, operator, values}.
Selector readExpressions(const json::Value& list);
/// `matchLabels` and `matchExpressions`. Empty where the value is absent.
std::optional<Selector> readLabelSelector(const json::Value& value);
std::vector<Toleration> readTolerations(const json::Value& list);

/// A required node affinity as JSON: the value of `requiredDuringScheduling…`, or with `levels` 1 that of
/// `nodeAffinity`, or with 2 that of `affinity`.
std::string affinityText(const std::vector<NodeSelectorTerm>& terms, int levels);

/// As Kubernetes spells them.
void write(json::Writer& out, const Requirement& requirement);
void write(json::Writer& out, const NodeSelectorTerm& term);
void write(json::Writer& out, const Toleration& toleration);

}  // namespace allot
