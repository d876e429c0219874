#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "shared/base/error.h"
#include "shared/base/time.h"

// Conversion between our structs and JSON, with nlohmann_json. This header is slow to compile, so include it only in
// the source file that defines a struct's `to_json` or `from_json`, and never in another header.

namespace allot::json {

/// Members keep the order in which they were added.
using Tree = nlohmann::ordered_json;

/// The JSON text of `value`. Broken UTF-8, which a cgroup or process name may hold, becomes U+FFFD.
template <class T>
std::string encode(const T& value) {
  return Tree(value).dump(-1, ' ', false, Tree::error_handler_t::replace);
}

/// Reads JSON that Allot itself wrote. Input from people goes through `Parser`, whose errors name the field.
template <class T>
T decode(std::string_view text) {
  try {
    return Tree::parse(text).get<T>();
  } catch (const Tree::exception& error) {
    fail(Fault::Internal, "unreadable JSON: {}", error.what());
  }
}

}  // namespace allot::json

namespace allot {

template <class Tag>
struct Unit;

template <class Tag>
void to_json(json::Tree& out, const Unit<Tag>& unit) {
  out = unit.value;
}

template <class Tag>
void from_json(const json::Tree& in, Unit<Tag>& unit) {
  in.get_to(unit.value);
}

}  // namespace allot

/// An empty optional is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(allot::json::Tree& out, const std::optional<T>& value) {
    out = value ? allot::json::Tree(*value) : allot::json::Tree(nullptr);
  }
  static void from_json(const allot::json::Tree& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>(in.get<T>());
  }
};

/// A time is RFC 3339 in UTC.
template <>
struct nlohmann::adl_serializer<allot::Time> {
  static void to_json(allot::json::Tree& out, allot::Time time) { out = allot::formatTime(time); }
  static void from_json(const allot::json::Tree& in, allot::Time& time) {
    const auto parsed = allot::parseTime(in.get<std::string>());
    if (!parsed) allot::fail(allot::Fault::Internal, "unreadable JSON: {} is not a time", in.dump());
    time = *parsed;
  }
};
