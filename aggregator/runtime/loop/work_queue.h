#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "aggregator/runtime/loop/clock.h"
#include "shared/base/text.h"

namespace allot::runtime {

/// Keys that need work, each at most once, with a backoff of its own: a key that keeps failing delays no other.
///
/// A key stays in the queue until `forget` is called for it. For one thread at a time.
class WorkQueue {
 public:
  struct Backoff {
    Duration first = 250ms;  ///< The pause after the first failure. It doubles with each further one.
    Duration max = 30s;
  };

  explicit WorkQueue(Backoff backoff) : backoff_(backoff) {}

  /// Adds a key that is ready at once. A key that is already there keeps its place and its backoff.
  void add(const std::string& key);
  /// Counts a failure, and makes the key wait. It is added if it was not there. Returns its failures in a row.
  int retryLater(const std::string& key, SteadyTime now);
  /// Removes a key and its failures, because its work is done or no longer needed.
  void forget(const std::string& key);
  void forgetIf(const std::function<bool(const std::string&)>& isObsolete);

  /// Up to `limit` keys that need not wait: first those that have not failed, oldest first, and then the retries.
  std::vector<std::string> ready(SteadyTime now, size_t limit) const;
  /// A key that is not in the queue is neither ready nor backing off.
  bool isReady(const std::string& key, SteadyTime now) const;
  bool isBackingOff(const std::string& key, SteadyTime now) const;
  /// How long until a key is ready, but no more than `longest`.
  Duration timeUntilReady(SteadyTime now, Duration longest) const;
  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

 private:
  /// When a key is ready, and a serial number that keeps equal times in order of arrival.
  using Position = std::pair<SteadyTime, uint64_t>;
  struct Entry {
    Position position;
    int failures = 0;
  };

  void insert(const std::string& key, SteadyTime readyAt, int failures);

  Backoff backoff_;
  ByName<Entry> entries_;
  std::map<Position, std::string> order_;
  uint64_t serial_ = 0;
};

}  // namespace allot::runtime
