#include "aggregator/api/parameters.h"

#include <algorithm>
#include <set>

#include "shared/base/spelling.h"
#include "shared/http/query.h"

namespace allot::api {

std::string Parameters::inPath(std::string_view name) const {
  const std::string* value = lookup(pathNames_, name);
  return value == nullptr ? "" : *value;
}

void Parameters::declare(std::string_view name) {
  if (std::ranges::find(names_, name) == names_.end()) names_.emplace_back(name);
}

std::string Parameters::text(std::string_view name) {
  declare(name);
  return http::onlyValueOf(query_, name);
}

std::vector<std::string> Parameters::texts(std::string_view name) {
  declare(name);
  std::vector<std::string> values;
  std::set<std::string> seen;
  for (std::string& value : http::valuesOf(query_, name)) {
    if (seen.insert(value).second) values.push_back(std::move(value));
  }
  return values;
}

bool Parameters::flag(std::string_view name) {
  const std::string value = lowercase(text(name));
  if (!query_.contains(name) || value == "false" || value == "0") return false;
  // "All" is how Kubernetes switches dryRun on.
  if (value.empty() || value == "true" || value == "1" || value == "all") return true;
  refuse("{}: {} must be true or false", name, quote(value));
}

std::optional<int64_t> Parameters::count(std::string_view name, int64_t min, int64_t max) {
  return parsed(name, [&](const std::string& value) {
    const std::optional<int64_t> number = parseInteger(value);
    if (!number || *number < min || *number > max) {
      refuse("{} must be a whole number from {} to {}", quote(value), min, max);
    }
    return *number;
  });
}

std::string Parameters::choice(std::string_view name, const std::vector<std::string>& allowed) {
  std::string value = text(name);
  if (!value.empty()) within(name, [&] { requireOneOf(value, allowed); });
  return value;
}

std::vector<std::string> Parameters::choices(std::string_view name, const std::vector<std::string>& allowed) {
  std::vector<std::string> values = texts(name);
  for (const std::string& value : values) within(name, [&] { requireOneOf(value, allowed); });
  return values;
}

Selector Parameters::selector() { return parsed("labelSelector", parseSelector).value_or(Selector()); }

std::optional<Time> Parameters::pastMoment() const {
  const std::string value = http::onlyValueOf(query_, "at");
  if (value.empty()) return std::nullopt;
  const Time moment = within("at", [&] { return parseTimeOrAge(value, now_); });
  // The caller's clock may be a little ahead of ours.
  if (moment > now_ + 1min) refuse("at: {} is in the future", formatTime(moment));
  return std::min(moment, now_);
}

std::optional<Time> Parameters::at() {
  if (text("at").empty()) return std::nullopt;
  return pastMoment();
}

std::optional<Time> Parameters::time(std::string_view name) {
  const Time base = pastMoment().value_or(now_);
  return parsed(name, [&](const std::string& value) { return parseTimeOrAge(value, base); });
}

std::optional<Time> Parameters::until() {
  const std::optional<Time> end = time("until");
  const std::optional<Time> moment = pastMoment();
  if (!moment) return end;
  return std::min(end.value_or(Time::max()), *moment + 1ms);
}

void refuseToken(std::string_view token) { refuse("{} is not a token from an earlier page", quote(token)); }

std::pair<int64_t, int64_t> parseNumberPair(std::string_view token) {
  const size_t mark = token.find('~');
  if (mark == std::string_view::npos) refuseToken(token);
  const std::optional<int64_t> first = parseInteger(token.substr(0, mark));
  const std::optional<int64_t> second = parseInteger(token.substr(mark + 1));
  if (!first || !second) refuseToken(token);
  return {*first, *second};
}

}  // namespace allot::api
