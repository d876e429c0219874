#include "shared/json/yaml_scalar.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>

namespace allot::json {
namespace {

bool isOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

template <class Number, class... Base>
std::optional<Number> parseAll(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<int64_t> parseYamlInteger(std::string_view digits) {
  if (digits.starts_with("0x")) return parseAll<int64_t>(digits.substr(2), 16);
  if (digits.starts_with("0o")) return parseAll<int64_t>(digits.substr(2), 8);
  if (digits.starts_with("0b")) return parseAll<int64_t>(digits.substr(2), 2);
  // In YAML 1.1 a leading zero means octal.
  return parseAll<int64_t>(digits, digits.starts_with('0') ? 8 : 10);
}

std::optional<std::string> resolveNumber(std::string_view text) {
  std::string bare(text);
  std::erase(bare, '_');
  std::string_view digits = bare;
  const std::string_view sign = digits.starts_with('-') ? "-" : "";
  if (digits.starts_with('-') || digits.starts_with('+')) digits.remove_prefix(1);
  if (digits.empty() || (digits[0] != '.' && (digits[0] < '0' || digits[0] > '9'))) return std::nullopt;

  const auto integer = parseYamlInteger(digits);
  if (integer && *integer >= 0) return fmt::format("{}{}", sign, *integer);
  if (const auto real = parseAll<double>(digits)) return fmt::format("{}{}", sign, *real);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> resolvePlainScalar(std::string_view text) {
  if (text.size() <= 5) {
    if (isOneOf(text, {"", "~", "null", "Null", "NULL"})) return "null";
    // kubectl also takes y and n for booleans, and then refuses them as names. Nobody means that, so they stay text.
    if (isOneOf(text, {"yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) return "true";
    if (isOneOf(text, {"no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) return "false";
  }
  if (std::string_view("+-.0123456789").find(text[0]) == std::string_view::npos) return std::nullopt;
  return resolveNumber(text);
}

}  // namespace allot::json
