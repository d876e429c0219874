#include "aggregator/runtime/loop/work_queue.h"

#include <algorithm>

namespace allot::runtime {

void WorkQueue::insert(const std::string& key, SteadyTime readyAt, int failures) {
  const Position position{readyAt, serial_++};
  entries_[key] = {.position = position, .failures = failures};
  order_[position] = key;
}

void WorkQueue::add(const std::string& key) {
  if (!entries_.contains(key)) insert(key, SteadyTime::min(), 0);
}

int WorkQueue::retryLater(const std::string& key, SteadyTime now) {
  const Entry* known = lookup(entries_, key);
  const int failures = known == nullptr ? 1 : known->failures + 1;
  Duration pause = backoff_.first;
  for (int doubled = 1; doubled < failures && pause < backoff_.max; ++doubled) pause *= 2;
  forget(key);
  insert(key, now + std::min(pause, backoff_.max), failures);
  return failures;
}

void WorkQueue::forget(const std::string& key) {
  if (const auto removed = entries_.extract(key)) order_.erase(removed.mapped().position);
}

void WorkQueue::forgetIf(const std::function<bool(const std::string&)>& isObsolete) {
  std::vector<std::string> obsolete;
  for (const auto& entry : entries_) {
    if (isObsolete(entry.first)) obsolete.push_back(entry.first);
  }
  for (const std::string& key : obsolete) forget(key);
}

std::vector<std::string> WorkQueue::ready(SteadyTime now, size_t limit) const {
  std::vector<std::string> keys;
  for (const auto& [position, key] : order_) {
    if (position.first > now || keys.size() == limit) break;
    keys.push_back(key);
  }
  return keys;
}

bool WorkQueue::isReady(const std::string& key, SteadyTime now) const {
  return entries_.contains(key) && !isBackingOff(key, now);
}

bool WorkQueue::isBackingOff(const std::string& key, SteadyTime now) const {
  const Entry* entry = lookup(entries_, key);
  return entry != nullptr && entry->position.first > now;
}

Duration WorkQueue::timeUntilReady(SteadyTime now, Duration longest) const {
  if (order_.empty()) return longest;
  const SteadyTime soonest = order_.begin()->first.first;
  if (soonest <= now) return Duration::zero();
  return std::min(longest, std::chrono::ceil<Duration>(soonest - now));
}

}  // namespace allot::runtime
