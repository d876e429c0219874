#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/packed_texts.h"
#include "shared/json/encoding.h"

namespace allot::json {

/// Aliases may add this much text, and ten times the size of the input besides.
constexpr size_t kAliasAllowance = size_t{4} << 20;

/// Calls `each` with every document that is not empty, as JSON, and the line that it starts on.
///
/// Reads as Kubernetes does: YAML 1.1 scalars (`yes` is true, `010` is 8), anchors and merge keys. If a key is
/// repeated, the last one counts and a warning is added. Broken syntax, and aliases or nesting past their limits, throw
/// an error that names the line.
void yamlToJson(std::string_view text, std::vector<std::string>& warnings,
                const std::function<void(std::string_view json, size_t line)>& each);

/// A YAML document as JSON. A List's `kind` comes after its items, so they must wait, and they wait compressed.
struct YamlOutline {
  size_t line = 0;
  std::string envelope;  ///< The document. If `items` has any, its own `items` list is empty.
  PackedTexts items;
};

/// As `yamlToJson`, for text that may hold a long List.
void outlineYaml(std::string_view text, std::vector<std::string>& warnings, const OnRead& onRead,
                 const std::function<void(YamlOutline&)>& each);

/// The one document of a settings file as JSON: `{}` where there is none. Errors name the path.
std::string readSettingsFile(const std::string& path);

}  // namespace allot::json
