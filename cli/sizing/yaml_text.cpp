#include "cli/sizing/yaml_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "shared/json/writer.h"
#include "shared/json/yaml_scalar.h"

namespace allot::cli {

std::string yamlScalar(std::string_view text) {
  const auto isPlain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '.' || c == '/';
  };
  const bool needsNoQuotes =
      !text.empty() && text.front() != '-' && std::ranges::all_of(text, isPlain) && !json::resolvePlainScalar(text);
  return needsNoQuotes ? std::string(text) : json::toText(text);
}

std::string blockYaml(const json::Value& mapping, const std::string& indent, std::string_view newline) {
  std::string text;
  for (const auto& [key, value] : mapping.members()) {
    const bool isScalar = value.type() == json::Value::Type::String;
    text += fmt::format("{}{}:{}{}", indent, key, isScalar ? " " + yamlScalar(value.text()) : "", newline);
    if (value.type() == json::Value::Type::Object) text += blockYaml(value, indent + "  ", newline);
    if (value.type() != json::Value::Type::Array) continue;
    for (const json::Value& item : value.items())
      text += blockYaml(item, indent + "    ", newline).replace(indent.size() + 2, 1, "-");
  }
  return text;
}

std::string flowYaml(const json::Value& value) {
  if (value.type() == json::Value::Type::String) return yamlScalar(value.text());
  std::vector<std::string> members;
  for (const auto& [key, member] : value.members()) members.push_back(fmt::format("{}: {}", key, flowYaml(member)));
  return "{" + join(members, ", ") + "}";
}

}  // namespace allot::cli
