#pragma once

#include <string>

#include "shared/json/value.h"

// For patches, which hold only mappings, lists of mappings, and text.
namespace allot::cli {

/// In quotation marks, unless it reads as the same text without.
std::string yamlScalar(std::string_view text);
/// The lines of a mapping, each after `indent`.
std::string blockYaml(const json::Value& mapping, const std::string& indent, std::string_view newline);
std::string flowYaml(const json::Value& value);

}  // namespace allot::cli
