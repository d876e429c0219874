#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace allot {

template <class T>
using ByName = std::map<std::string, T, std::less<>>;

/// The value under `key`, or null.
template <class Map, class Key>
auto* lookup(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

std::string_view trim(std::string_view text);
/// The parts between separators. Empty parts are left out.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// The text between the first `open` and the next `close`. Without a `close`, it runs to the end.
std::optional<std::string_view> between(std::string_view text, std::string_view open, std::string_view close);
bool contains(std::string_view text, std::string_view part);
std::string lowercase(std::string_view text);

/// The whole of `text` as a decimal number.
std::optional<int64_t> parseInteger(std::string_view text);
bool isHex(std::string_view text);
/// 16 random hexadecimal digits.
std::string randomId();

/// `text` made safe for a terminal or a log: control characters and broken UTF-8 become \xNN.
std::string printable(std::string_view text);
/// `text` in quotes for a message, cut short if it is long.
std::string quote(std::string_view text);
/// "1 pod", "2 pods".
std::string counted(int64_t count, std::string_view noun);

/// The variable's value; empty where it is not set.
std::string environment(const char* name);

}  // namespace allot
