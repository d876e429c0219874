#include "core/model/selector.h"

#include <algorithm>

#include "shared/base/error.h"
#include "shared/model/names.h"

namespace allot {
namespace {

using enum Requirement::Operator;

std::vector<std::string_view> splitOutsideBrackets(std::string_view text) {
  std::vector<std::string_view> parts;
  bool inside = false;
  size_t start = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i < text.size() && (text[i] == '(' || text[i] == ')')) inside = text[i] == '(';
    if (i < text.size() && (inside || text[i] != ',')) continue;
    parts.push_back(trim(text.substr(start, i - start)));
    start = i + 1;
  }
  return parts;
}

Requirement parseRequirement(std::string_view text) {
  if (text.starts_with('!')) return {std::string(trim(text.substr(1))), DoesNotExist};
  const size_t end = std::min(text.find_first_of("=!<> \t("), text.size());
  Requirement requirement{std::string(text.substr(0, end)), Exists};
  const std::string_view rest = trim(text.substr(end));
  if (rest.empty()) return requirement;

  const std::pair<std::string_view, Requirement::Operator> kOperators[] = {
      {"==", In}, {"=", In}, {"!=", NotIn}, {">", Gt}, {"<", Lt}, {"in", In}, {"notin", NotIn}};
  for (const auto& [sign, op] : kOperators) {
    if (!rest.starts_with(sign)) continue;
    requirement.op = op;
    const std::string_view operand = trim(rest.substr(sign.size()));
    if (!sign.ends_with("in")) {
      requirement.values.emplace_back(operand);
    } else if (operand.starts_with('(') && operand.ends_with(')')) {
      for (const auto value : splitOutsideBrackets(operand.substr(1, operand.size() - 2)))
        requirement.values.emplace_back(value);
    } else {
      break;
    }
    return requirement;
  }
  refuse("{} is not a selector: write a=b, a!=b, a in (b,c), a notin (b,c), a, or !a", quote(text));
}

bool holds(const Requirement& requirement, const std::string* value) {
  const bool listed = value != nullptr && std::ranges::find(requirement.values, *value) != requirement.values.end();
  switch (requirement.op) {
    case In:
      return listed;
    case NotIn:
      return !listed;
    case Exists:
      return value != nullptr;
    case DoesNotExist:
      return value == nullptr;
    default:
      if (value == nullptr || requirement.values.size() != 1) return false;
      const auto number = parseInteger(*value), bound = parseInteger(requirement.values.front());
      return number && bound && (requirement.op == Gt ? *number > *bound : *number < *bound);
  }
}

}  // namespace

Selector parseSelector(std::string_view text) {
  Selector selector;
  if (trim(text).empty()) return selector;
  for (const auto part : splitOutsideBrackets(text)) {
    const Requirement& requirement = selector.emplace_back(parseRequirement(part));
    if (!isLabelKey(requirement.key)) refuse("{} is not a label's key", quote(requirement.key));
    for (const auto& value : requirement.values) {
      if (!isLabelValue(value)) refuse("{} is not a label's value", quote(value));
      if ((requirement.op == Gt || requirement.op == Lt) && !parseInteger(value))
        refuse("{} is not a number", quote(value));
    }
  }
  return selector;
}

Selector selectorOf(const Labels& labels) {
  Selector selector;
  for (const auto& [key, value] : labels) selector.push_back({key, In, {value}});
  return selector;
}

std::string formatSelector(const Selector& selector) {
  std::vector<std::string> parts;
  for (const auto& [key, op, values] : selector) {
    if (op == Exists || op == DoesNotExist) {
      parts.push_back((op == Exists ? "" : "!") + key);
    } else if (values.size() == 1) {
      parts.push_back(key + (op == In ? "=" : op == NotIn ? "!=" : op == Gt ? ">" : "<") + values[0]);
    } else {
      parts.push_back(fmt::format("{} {} ({})", key, op == In ? "in" : "notin", join(values, ",")));
    }
  }
  return join(parts, ",");
}

bool matches(const Selector& selector, const Labels& labels) {
  return std::ranges::all_of(selector, [&](const Requirement& r) { return holds(r, lookup(labels, r.key)); });
}

bool includes(const Labels& labels, const Labels& wanted) { return std::ranges::includes(labels, wanted); }

}  // namespace allot
