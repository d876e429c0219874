#pragma once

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
      raw(std::to_string(content));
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
    content ? value(*content) : null();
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

  std::string take() { return std::move(out_); }

 private:
  template <class Content>
  void nest(char open, Content& content, char close) {
    separate();
    out_ += open;
    content();
    out_ += close;
  }
  void separate();
  /// Rounded to six places.
  void real(double number);

  std::string out_;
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
