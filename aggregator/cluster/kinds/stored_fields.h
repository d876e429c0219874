#pragma once

#include <string>
#include <string_view>

#include "shared/json/value.h"

namespace allot {

/// What history keeps of an object that has been decoded, as JSON: the fields that stored_fields.cpp lists for its
/// kind, and nothing else. When a decoder starts to read a field, add the field there, or past moments will lack it.
std::string storedFieldsOf(const json::Value& object, std::string_view kind);

}  // namespace allot
