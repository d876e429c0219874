#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shared/http/url.h"

// A Query has one entry for each name. The entry of a parameter that is given several times holds all its values, with
// a NUL between them, which no value may contain. Read and write such an entry only through these functions.
namespace allot::http {

/// Adds a value to those that the parameter has already.
void addValue(Query& query, const std::string& name, std::string_view value);
/// Each value of the parameter that is not empty, in order.
std::vector<std::string> valuesOf(const Query& query, std::string_view name);
/// The value of a parameter that may be given only once. It is empty if the parameter is absent.
std::string onlyValueOf(const Query& query, std::string_view name);

}  // namespace allot::http
