#include "aggregator/cluster/cache/usage_cache.h"

#include <algorithm>

namespace allot {

bool UsageCache::observe(const std::string& node, ObservationPtr observation) {
  const std::lock_guard lock(mutex_);
  ObservationPtr& present = observations_[node];
  // It must be older by both clocks. Otherwise an agent whose clock was set back would be ignored until it caught up.
  const bool isOlder = present && observation->taken() <= present->taken() &&
                       observation->seen() <= present->seen() + present->measurement().interval;
  if (isOlder) return false;
  present.swap(observation);  // The old one is freed with the argument, outside the lock.
  return true;
}

void UsageCache::setMetrics(ClusterMetrics metrics) {
  const std::lock_guard lock(mutex_);
  metrics_ = std::make_shared<ClusterMetrics>(std::move(metrics));
}

void UsageCache::forget(std::string_view node, const ObservationPtr& last) {
  const std::lock_guard lock(mutex_);
  const auto found = observations_.find(node);
  if (found != observations_.end() && found->second == last) observations_.erase(found);
}

size_t UsageCache::agents() {
  const std::lock_guard lock(mutex_);
  return observations_.size();
}

Duration UsageCache::reportInterval() {
  const std::lock_guard lock(mutex_);
  Duration longest{};
  for (const auto& entry : observations_) longest = std::max(longest, entry.second->measurement().interval);
  return longest;
}

ByName<UsageCache::ObservationPtr> UsageCache::observations() {
  const std::lock_guard lock(mutex_);
  return observations_;
}

UsageCache::ObservationPtr UsageCache::observationOf(std::string_view node) {
  const std::lock_guard lock(mutex_);
  const ObservationPtr* found = lookup(observations_, node);
  return found == nullptr ? nullptr : *found;
}

std::shared_ptr<const ClusterMetrics> UsageCache::metrics() {
  const std::lock_guard lock(mutex_);
  return metrics_;
}

}  // namespace allot
