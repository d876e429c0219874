#include "shared/json/value.h"

#include <simdjson.h>
#include <strings.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "shared/base/error.h"

namespace allot::json {
namespace {

using Element = simdjson::dom::element;
using Handle = std::array<uintptr_t, 2>;

Element elementOf(Handle handle) { return std::bit_cast<Element>(handle); }
Handle handleOf(Element element) { return std::bit_cast<Handle>(element); }

/// The field path from `from` down to `target`. Values don't carry their path, so only a failure pays for this search.
std::optional<std::string> pathTo(Element from, Handle target) {
  if (handleOf(from) == target) return "";
  if (from.is_object()) {
    const auto object = from.get_object().value_unsafe();
    for (const auto member : object) {
      if (const auto rest = pathTo(member.value, target)) return fmt::format(".{}{}", member.key, *rest);
    }
  } else if (from.is_array()) {
    size_t index = 0;
    const auto array = from.get_array().value_unsafe();
    for (const auto item : array) {
      if (const auto rest = pathTo(item, target)) return fmt::format("[{}]{}", index, *rest);
      ++index;
    }
  }
  return std::nullopt;
}

std::string_view nameOf(Value::Type type) {
  constexpr std::array kNames{"nothing", "true or false", "a number", "a string", "a list", "a mapping"};
  return kNames.at(static_cast<size_t>(type));
}

}  // namespace

Value::Type Value::type() const {
  if (!missing_.empty()) return Type::Absent;
  using enum simdjson::dom::element_type;
  switch (elementOf(element_).type()) {
    case ARRAY:
      return Type::Array;
    case OBJECT:
      return Type::Object;
    case STRING:
      return Type::String;
    case BOOL:
      return Type::Boolean;
    case NULL_VALUE:
      return Type::Absent;
    default:
      return Type::Number;
  }
}

bool Value::has(Type wanted) const {
  const Type found = type();
  if (found == wanted) return true;
  if (found == Type::Absent) return false;
  const bool unquoted = wanted == Type::String && (found == Type::Number || found == Type::Boolean);
  fail(fmt::format("must be {}, not {}{}", nameOf(wanted), nameOf(found), unquoted ? ": put it in quotes" : ""));
}

Value Value::operator[](std::string_view key) const {
  if (!has(Type::Object)) return {root_, element_, missing_.empty() ? key : missing_};
  std::optional<Element> exact;
  std::optional<Element> otherCase;
  const auto object = elementOf(element_).get_object().value_unsafe();
  for (auto member = object.begin(), end = object.end(); member != end; ++member) {
    if (member.key_length() != key.size()) continue;
    if (member.key() == key) {
      exact = member.value();
    } else if (strncasecmp(member.key_c_str(), key.data(), key.size()) == 0) {
      otherCase = member.value();
    }
  }
  if (exact) return {root_, handleOf(*exact)};
  if (otherCase) Value(root_, handleOf(*otherCase)).fail(fmt::format("unknown field; did you mean \"{}\"?", key));
  return {root_, element_, key};
}

void Value::pick(std::span<const std::string_view> keys, std::vector<Value>& found) const {
  found.clear();
  for (const std::string_view key : keys) found.push_back({root_, element_, missing_.empty() ? key : missing_});
  if (!has(Type::Object)) return;
  auto next = keys.begin();
  const auto object = elementOf(element_).get_object().value_unsafe();
  for (const auto member : object) {
    if (next == keys.end() || *next != member.key) next = std::ranges::find(keys, member.key);
    if (next != keys.end()) {
      found[next - keys.begin()] = {root_, handleOf(member.value)};
      ++next;
      continue;
    }
    for (const std::string_view key : keys) {
      if (key.size() == member.key.size()) (*this)[key];  // Throws where the two differ only in case.
    }
  }
}

Value Value::required() const {
  if (!*this) fail("is required");
  return *this;
}

std::string_view Value::text() const {
  return has(Type::String) ? elementOf(element_).get_string().value_unsafe() : std::string_view();
}

bool Value::boolean() const { return has(Type::Boolean) && elementOf(element_).get_bool().value_unsafe(); }

std::optional<int64_t> Value::integer() const {
  if (!has(Type::Number)) return std::nullopt;
  if (int64_t whole = 0; elementOf(element_).get(whole) == simdjson::SUCCESS) return whole;
  const double real = *number();
  if (real != std::floor(real) || std::abs(real) > 0x1p53) fail("must be a whole number that fits 64 bits");
  return static_cast<int64_t>(real);
}

std::optional<double> Value::number() const {
  if (!has(Type::Number)) return std::nullopt;
  return elementOf(element_).get_double().value_unsafe();
}

std::optional<Time> Value::time() const {
  if (!*this) return std::nullopt;
  const auto time = parseTime(text());
  if (!time) fail(quote(text()) + " is not an RFC 3339 time");
  return time;
}

std::string Value::scalar() const {
  const Type found = type();
  if (found != Type::Number && found != Type::Boolean) return string();
  // The shortest digits that give the same double are the ones that were written: 0.1 stays 0.1.
  return elementOf(element_).type() == simdjson::dom::element_type::DOUBLE ? fmt::format("{}", *number()) : dump();
}

std::vector<Value> Value::items() const {
  std::vector<Value> all;
  if (!has(Type::Array)) return all;
  const auto array = elementOf(element_).get_array().value_unsafe();
  all.reserve(array.size());
  for (const auto item : array) all.push_back({root_, handleOf(item)});
  return all;
}

std::vector<std::pair<std::string_view, Value>> Value::members() const {
  std::vector<std::pair<std::string_view, Value>> all;
  if (!has(Type::Object)) return all;
  const auto object = elementOf(element_).get_object().value_unsafe();
  all.reserve(object.size());
  for (const auto member : object) {
    all.emplace_back(member.key, Value(root_, handleOf(member.value)));
  }
  return all;
}

std::vector<std::string> Value::strings() const {
  std::vector<std::string> all;
  for (const Value& item : items()) all.push_back(item.string());
  return all;
}

ByName<std::string> Value::stringMap() const {
  ByName<std::string> all;
  for (const auto& [key, value] : members()) all.insert_or_assign(all.end(), std::string(key), value.string());
  return all;
}

std::string Value::dump() const {
  if (!*this) return "null";
  return simdjson::minify(elementOf(element_));
}

void Value::fail(std::string_view message) const {
  std::string path = pathTo(elementOf(root_), element_).value_or("");
  if (!missing_.empty()) path += fmt::format(".{}", missing_);
  if (path.starts_with('.')) path.erase(0, 1);
  refuse("{}{}{}", path, path.empty() ? "" : ": ", message);
}

void failBrokenJson(std::string_view problem) {
  throw Error(Fault::BadInput, fmt::format("broken JSON: {}", problem), {.reason = std::string(kBrokenJson)});
}

struct Parser::State {
  simdjson::dom::parser parser;
};

Parser::Parser() : state_(std::make_unique<State>()) {
  if (state_->parser.allocate(0, kMaxDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
}

Parser::~Parser() = default;

Value Parser::parse(std::string_view text) {
  Element root;
  switch (const auto error = state_->parser.parse(text.data(), text.size()).get(root)) {
    case simdjson::SUCCESS:
      return {handleOf(root), handleOf(root)};
    case simdjson::DEPTH_ERROR:
      refuse("nested deeper than the limit of {} levels", kMaxDepth);
    case simdjson::UTF8_ERROR:
      refuse("not UTF-8: save the text as UTF-8");
    case simdjson::TAPE_ERROR:
      failBrokenJson("a comma, colon, quote or bracket is missing or out of place");
    default:
      failBrokenJson(simdjson::error_message(error));
  }
}

}  // namespace allot::json
