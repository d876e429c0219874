#pragma once

#include <algorithm>
#include <deque>
#include <variant>

#include "core/model/constraints.h"

namespace allot {

/// Whether the two have the same rules about Nodes. Their rules about other pods may differ.
inline bool haveSameNodeRules(const Constraints& a, const Constraints& b) {
  return &a == &b ||
         (a.nodeAffinity == b.nodeAffinity && a.nodeSelector == b.nodeSelector && a.tolerations == b.tolerations &&
          a.preferredNodes == b.preferredNodes && a.schedulerName == b.schedulerName);
}

/// Keeps what follows from the Nodes, a pod's rules about them and a `Key`. Thousands of templates mostly have a few
/// such rules between them. Clear it when the nodes change.
template <class Value, class Key = std::monostate>
class ByNodeRules {
 public:
  /// Calls `make()` if the value is not known. The result is valid until the next call.
  template <class Make>
  Value& get(const ConstraintsPtr& constraints, const Key& key, Make make) {
    const auto isWanted = [&](const Entry& entry) {
      return entry.key == key && haveSameNodeRules(*entry.constraints, *constraints);
    };
    if (last_ >= entries_.size() || !isWanted(entries_[last_]))
      last_ = std::ranges::find_if(entries_, isWanted) - entries_.begin();
    if (last_ == entries_.size()) {
      if (entries_.size() >= kMaxKept) entries_.pop_front();
      last_ = entries_.size();
      entries_.push_back({constraints, key, make()});
    }
    entries_[last_].constraints = constraints;  // The next pod is likely to have this very pointer.
    return entries_[last_].value;
  }

  void clear() { entries_.clear(); }

 private:
  /// Each value has an entry for every node, so their number is bounded.
  static constexpr size_t kMaxKept = 256;
  struct Entry {
    ConstraintsPtr constraints;
    Key key;
    Value value;
  };

  std::deque<Entry> entries_;
  size_t last_ = 0;
};

}  // namespace allot
