#pragma once

#include <vector>

#include "shared/json/value.h"

namespace allot::json {

/// Notes which parts of `object` this thread reads while it lives. What `text` gives decodes as the whole did, and
/// holds nothing that the decoder never looked at, such as a container's environment.
class Reading {
 public:
  explicit Reading(const Value& object);
  Reading(Reading&&) = delete;
  ~Reading();

  /// Takes back that `part` was read.
  void forget(const Value& part);
  std::string text() const;

 private:
  friend class Value;
  enum class Mark : uint8_t { Unread, Entered, Whole };
  static void note(const Value::Handle& element, Mark mark);
  Mark markOf(const Value::Handle& element) const;
  void append(std::string& out, const Value::Handle& element) const;

  Value object_;
  std::vector<Mark> marks_;  ///< By distance from `object_` in the document.
};

}  // namespace allot::json
