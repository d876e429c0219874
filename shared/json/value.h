#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shared/base/text.h"
#include "shared/base/time.h"

namespace allot::json {

/// A place in a parsed document, valid until its Parser parses again.
///
/// A missing member and a null are both *absent*, and read as empty. A value of the wrong type throws an Error that
/// names the field, such as `spec.containers[0].name`.
class Value {
 public:
  enum class Type { Absent, Boolean, Number, String, Array, Object };

  Type type() const;
  explicit operator bool() const { return type() != Type::Absent; }

  /// The member `key`, which must outlive the result. If a key is repeated, the last one counts, as in Kubernetes.
  /// Throws if the key is there only with other capitals, because treating it as absent would misread the file.
  Value operator[](std::string_view key) const;
  /// As `operator[]` for each of `keys`, in one pass. It is quickest where the members come in that order.
  void pick(std::span<const std::string_view> keys, std::vector<Value>& found) const;
  /// This value; throws where it is absent.
  Value required() const;

  std::string_view text() const;
  std::string string() const { return std::string(text()); }
  bool boolean() const;
  std::optional<int64_t> integer() const;
  std::optional<double> number() const;
  std::optional<Time> time() const;
  /// A string, number or boolean as text.
  std::string scalar() const;
  std::vector<Value> items() const;
  std::vector<std::pair<std::string_view, Value>> members() const;
  std::vector<std::string> strings() const;
  ByName<std::string> stringMap() const;
  /// This value as JSON.
  std::string dump() const;

  [[noreturn]] void fail(std::string_view message) const;
  /// Calls `parse` on this scalar's text; an Error from it gains the field's name.
  template <class Parse>
  auto parsed(Parse&& parse) const {
    const std::string source = scalar();
    try {
      return parse(source);
    } catch (const std::runtime_error& error) {
      fail(error.what());
    }
  }

 private:
  friend class Parser;
  using Handle = std::array<uintptr_t, 2>;  // A simdjson element, whose header stays out of this one.

  Value(Handle root, Handle element, std::string_view missing = {})
      : root_(root), element_(element), missing_(missing) {}
  /// False where absent. Throws where present as something else.
  bool has(Type wanted) const;

  Handle root_;
  Handle element_;            ///< Where `missing_` is set, the object that lacks it.
  std::string_view missing_;  ///< The first key on the way here that was not there.
};

constexpr size_t kMaxDepth = 100;

/// The reason of the Error for text whose syntax is not JSON. Such text may still be YAML.
constexpr std::string_view kBrokenJson = "broken-json";
[[noreturn]] void failBrokenJson(std::string_view problem);

/// Owns the memory of the document that it parsed last, and reuses it for the next.
class Parser {
 public:
  Parser();
  ~Parser();
  Value parse(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace allot::json
