#pragma once

#include <deque>
#include <vector>

#include "shared/model/kill.h"

namespace allot::oom {

/// Makes one record of a kill by systemd-oomd that both the journal and the cgroup's counters show, in either order.
class OomdJoin {
 public:
  void addLogged(Kill kill, Time present);
  void addCounted(Kill kill, Time present);

  /// The kills that both sources have shown, and those whose other source has had its time; with `final`, all.
  std::vector<Kill> take(Time present, bool final);
  /// Whether no kill waits for its other source.
  bool empty() const;

 private:
  struct Entry {
    Kill kill;
    Time added;
    bool logged = false;
    bool counted = false;
    bool reported = false;  ///< It is kept so that a late source makes no second record.
  };

  /// The newest entry for the same cgroup that `source` has not shown, or null.
  Entry* otherHalfOf(const Kill& kill, bool Entry::*source);

  std::deque<Entry> entries_;
};

}  // namespace allot::oom
