#pragma once

#include "core/model/kinds/domain.h"
#include "core/model/kinds/policy.h"
#include "shared/json/value.h"

namespace allot {

/// The specs of our own kinds. These throw, naming the field, on anything wrong or unknown.
Policy readPolicySpec(const json::Value& spec);
Domain readDomainSpec(const json::Value& spec);

/// Throws on a member of `object` that `known`, a list with spaces, doesn't name.
void refuseUnknown(const json::Value& object, std::string_view known);

}  // namespace allot
