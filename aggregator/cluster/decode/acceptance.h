#pragma once

#include "core/model/kinds/finding_acceptance.h"
#include "shared/json/value.h"

namespace allot {

/// From an object's annotations. A mistake in them is kept as its `error`, and never makes the object unreadable.
std::optional<AcceptedTypes> readAcceptedTypes(const json::Value& metadata);
/// Throws, naming the field, on anything wrong or unknown.
FindingAcceptance readFindingAcceptanceSpec(const json::Value& spec);

}  // namespace allot
