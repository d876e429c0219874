#include "shared/json/outline.h"

#include <array>
#include <cstring>

#include "shared/base/error.h"
#include "shared/json/value.h"

namespace allot::json {
namespace {

/// Finds where values end, by brackets and quotes alone.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}
  const char* position() const { return at_; }

  /// The next character that is not white space.
  char peek() {
    while (current() == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t') ++at_;
    return *at_;
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  void expect(char wanted) {
    if (!take(wanted)) failBrokenJson(fmt::format("found '{}' where '{}' or a comma belongs", *at_, wanted));
  }

  std::string_view value() {
    const char first = peek();
    const char* start = at_;
    if (first == '"') {
      skipString();
    } else if (first == '{' || first == '[') {
      skipNested();
    } else {
      while (current() != ',' && *at_ != '}' && *at_ != ']') ++at_;
    }
    return {start, at_};
  }

  /// The elements of the list whose `[` has been taken.
  std::vector<std::string_view> elements(const OnRead& onRead) {
    std::vector<std::string_view> all;
    if (take(']')) return all;
    do {
      all.push_back(value());
      if (onRead) onRead(all.back().size());
    } while (take(','));
    expect(']');
    return all;
  }

 private:
  char current() const {
    if (at_ >= end_) failBrokenJson("it ends before its last bracket or quote is closed; was it cut off?");
    return *at_;
  }

  void skipString() {
    for (++at_; current() != '"'; ++at_) {
      if (*at_ == '\\') ++at_;
    }
    ++at_;
  }

  void skipNested() {
    size_t depth = 0;
    do {
      // kubectl indents by four, which makes spaces more than half of a dump.
      while (end_ - at_ > 4 && std::memcmp(at_, "    ", 4) == 0) at_ += 4;
      const char c = current();
      if (c == '"') {
        skipString();
        continue;
      }
      if (c == '{' || c == '[') ++depth;
      if (c == '}' || c == ']') --depth;
      ++at_;
    } while (depth > 0);
  }

  const char* at_;
  const char* end_;
};

}  // namespace

Outline takeDocument(std::string_view& text, const OnRead& onRead) {
  Outline outline;
  Cursor cursor(text);
  const char* copied = text.data();
  const auto cutItems = [&] {
    outline.envelope.append(copied, cursor.position());
    outline.items = cursor.elements(onRead);
    copied = cursor.position() - 1;
  };

  if (cursor.take('[')) {
    cutItems();
  } else {
    cursor.expect('{');
    while (cursor.peek() == '"') {
      const bool isItems = cursor.value() == "\"items\"";
      cursor.expect(':');
      if (isItems && cursor.take('[')) {
        cutItems();
      } else {
        cursor.value();
      }
      if (!cursor.take(',')) break;
    }
    cursor.expect('}');
  }
  outline.envelope.append(copied, cursor.position());
  if (onRead) onRead(outline.envelope.size());
  outline.source = {text.data(), cursor.position()};
  text.remove_prefix(outline.source.size());
  return outline;
}

}  // namespace allot::json
