#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "shared/base/text.h"
#include "shared/base/time.h"

namespace allot::access {

/// Values that expire. When the cache is full, the value that would expire first is evicted. Thread-safe.
template <class Value>
class TtlCache {
 public:
  explicit TtlCache(size_t capacity) : capacity_(capacity) {}

  std::optional<Value> get(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const Entry* entry = lookup(entries_, key);
    if (entry == nullptr || entry->expiry->first <= Clock::now()) return std::nullopt;
    return entry->value;
  }

  void put(const std::string& key, Value value, Duration ttl) {
    const std::lock_guard lock(mutex_);
    if (const auto old = entries_.extract(key)) expiries_.erase(old.mapped().expiry);
    while (!expiries_.empty() && (entries_.size() >= capacity_ || expiries_.begin()->first <= Clock::now())) {
      entries_.erase(expiries_.begin()->second);
      expiries_.erase(expiries_.begin());
    }
    entries_.emplace(key, Entry{std::move(value), expiries_.emplace(Clock::now() + ttl, key)});
  }

 private:
  using Clock = std::chrono::steady_clock;
  using KeysByExpiry = std::multimap<Clock::time_point, std::string>;
  struct Entry {
    Value value;
    typename KeysByExpiry::iterator expiry;
  };

  const size_t capacity_;
  std::mutex mutex_;
  ByName<Entry> entries_;
  KeysByExpiry expiries_;
};

}  // namespace allot::access
