#pragma once

#include <vector>

#include "shared/json/value.h"

namespace allot::json {

/// Records which parts of `object` this thread reads while the tracker lives. Run a decoder under it, and `text` gives
/// a smaller document that decodes to the same result. It holds nothing that the decoder never looked at, such as a
/// container's environment.
class ReadTracker {
 public:
  explicit ReadTracker(const Value& object);
  ReadTracker(ReadTracker&&) = delete;
  ~ReadTracker();

  /// Leaves `part` out of `text`, although it was read.
  void forget(const Value& part);
  std::string text() const;

 private:
  friend class Value;
  enum class Mark : uint8_t { Unread, Entered, Whole };
  static void note(const Value::Handle& element, Mark mark);
  Mark markOf(const Value::Handle& element) const;
  void append(std::string& out, const Value::Handle& element) const;

  Value object_;
  std::vector<Mark> marks_;  ///< Indexed by an element's distance from `object_` in the document.
};

}  // namespace allot::json
