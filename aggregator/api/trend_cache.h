#pragma once

#include <mutex>
#include <utility>

#include "core/history/trend.h"

namespace allot::api {

/// Keeps the trends of the present hour, since each takes many reads of history. Thread-safe.
class TrendCache {
 public:
  using Read = std::function<history::GrowthByGroup()>;

  /// Calls `read` unless it has done so for this `key` in this hour.
  history::GrowthByGroup get(Time present, const std::string& key, const Read& read) {
    {
      const std::lock_guard lock(mutex_);
      const Time hour = floorTo(present, 1h);
      if (std::exchange(hour_, hour) != hour || byKey_.size() >= kMaxKept) byKey_.clear();
      if (const history::GrowthByGroup* known = lookup(byKey_, key)) return *known;
    }
    history::GrowthByGroup growth = read();
    const std::lock_guard lock(mutex_);
    return byKey_[key] = std::move(growth);
  }

 private:
  static constexpr size_t kMaxKept = 10'000;

  std::mutex mutex_;
  Time hour_;
  ByName<history::GrowthByGroup> byKey_;
};

}  // namespace allot::api
