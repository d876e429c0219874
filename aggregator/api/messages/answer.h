#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/model/notice.h"
#include "shared/json/writer.h"

// What answers hold. A message is a struct whose `write` converts it with nlohmann_json. A list that grows with the
// cluster or with time has no such struct: its route streams it from the core's types, so that it never exists as a
// tree.
namespace allot::api {

/// Writes the items of an array, or the members of an object.
using WriteJson = std::function<void(json::Writer&)>;

/// `items` must outlive the result.
template <class Item>
WriteJson eachOf(const std::vector<Item>& items) {
  return [&items](json::Writer& out) {
    for (const Item& item : items) out.value(item);
  };
}

/// `{"items", "warnings", "notices"}` and any further members, with a line end. It filters nothing, so handlers use
/// `Call::answer` instead.
std::string answerText(const WriteJson& items, const Notices& notices, const WriteJson& moreMembers = {});

/// What comes before the items of every answer, and what comes after those of this one.
constexpr std::string_view kTextBeforeItems = R"({"items":[)";
std::string textAfterItems(const Notices& notices, const WriteJson& moreMembers);

/// For a notice about several objects, such as "node-a and 2 others". `names` must not be empty.
std::string firstAndOthers(const std::vector<std::string>& names);

/// The core leaves a name empty where an answer has null.
std::optional<std::string> nullIfEmpty(std::string_view text);

}  // namespace allot::api
