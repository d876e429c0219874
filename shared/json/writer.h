#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shared/base/text.h"
#include "shared/base/time.h"

namespace allot::json {

/// Appends `text` as a JSON string. Broken UTF-8, which a cgroup or process name may hold, becomes U+FFFD.
void appendString(std::string& out, std::string_view text);

/// Writes JSON straight to text, so that a large answer never exists as a tree.
/// A type of ours becomes writable through a function `write(Writer&, const T&)` in its namespace.
class Writer {
 public:
  template <class Members>
  void object(Members&& members) {
    nest('{', members, '}');
  }
  template <class Items>
  void array(Items&& items) {
    nest('[', items, ']');
  }
  Writer& key(std::string_view name);

  template <class T>
  void field(std::string_view name, const T& content) {
    key(name).value(content);
  }
  /// Null where `text` is empty.
  void fieldOrNull(std::string_view name, std::string_view text);

  void null() { raw("null"); }
  /// `json` must be one valid value.
  void raw(std::string_view json);
  void value(std::string_view text);
  void value(Time time) { value(formatTime(time)); }

  template <class T>
  void value(const T& content) {
    if constexpr (std::same_as<T, bool>) {
      raw(content ? "true" : "false");
    } else if constexpr (std::integral<T>) {
      char* at = beginValue(kMaxNumberLength);
      endValue(std::to_chars(at, at + kMaxNumberLength, content).ptr);
    } else if constexpr (std::floating_point<T>) {
      real(content);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      value(std::string_view(content));
    } else {
      write(*this, content);
    }
  }
  template <class T>
  void value(const std::optional<T>& content) {
    if (content) {
      value(*content);
    } else {
      null();
    }
  }
  template <class T>
  void value(const std::vector<T>& items) {
    array([&] {
      for (const T& item : items) value(item);
    });
  }
  template <class T>
  void value(const ByName<T>& members) {
    object([&] {
      for (const auto& member : members) field(member.first, member.second);
    });
  }

  std::string take();

 private:
  static constexpr size_t kMaxNumberLength = 32;

  template <class Content>
  void nest(char open, Content& content, char close) {
    *beginValue(1) = open;
    ++size_;
    content();
    *reserve(1) = close;
    ++size_;
  }
  /// Makes space for `bytes` more, and returns the end of the text.
  char* reserve(size_t bytes);
  /// As `reserve`, but first writes the comma that the next value may need.
  char* beginValue(size_t bytes);
  void endValue(const char* at) { size_ = static_cast<size_t>(at - out_.data()); }
  /// Rounded to six places.
  void real(double number);

  std::string out_;  ///< The first `size_` bytes are the text, and the rest is spare.
  size_t size_ = 0;
};

/// The text of one object, whose members `members(writer)` writes.
template <class Members>
std::string objectText(Members&& members) {
  Writer writer;
  writer.object([&] { members(writer); });
  return writer.take();
}

template <class T>
std::string toText(const T& content) {
  Writer writer;
  writer.value(content);
  return writer.take();
}

}  // namespace allot::json
