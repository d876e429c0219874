#include "shared/http/query.h"

#include "shared/base/error.h"

namespace allot::http {
namespace {

constexpr char kValueSeparator = '\0';

}  // namespace

void addValue(Query& query, const std::string& name, std::string_view value) {
  if (value.find(kValueSeparator) != std::string_view::npos) refuse("the parameter {} holds a NUL", quote(name));
  const auto [entry, isNew] = query.try_emplace(name);
  if (!isNew) entry->second += kValueSeparator;
  entry->second += value;
}

std::vector<std::string> valuesOf(const Query& query, std::string_view name) {
  const std::string* all = lookup(query, name);
  if (all == nullptr) return {};
  const std::vector<std::string_view> values = split(*all, kValueSeparator);
  return {values.begin(), values.end()};
}

std::string onlyValueOf(const Query& query, std::string_view name) {
  const std::string* value = lookup(query, name);
  if (value == nullptr) return "";
  if (value->find(kValueSeparator) != std::string::npos) refuse("the parameter {} is given twice", quote(name));
  return *value;
}

}  // namespace allot::http
