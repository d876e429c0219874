#pragma once

#include "core/model/kinds/domain.h"
#include "core/model/kinds/policy.h"
#include "shared/json/value.h"

namespace allot {

/// The specs of our own kinds. These throw, naming the field, on anything wrong or unknown.
Policy readPolicySpec(const json::Value& spec);
Domain readDomainSpec(const json::Value& spec);

/// Throws if `object` has a member that is not in `known`, which is a list of names with spaces between them.
void refuseUnknown(const json::Value& object, std::string_view known);

}  // namespace allot
