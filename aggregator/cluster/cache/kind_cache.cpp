#include "aggregator/cluster/cache/kind_cache.h"

#include <algorithm>

namespace allot {

KindCache::Source& KindCache::sourceNamed(std::string_view name) { return sources_[std::string(name)]; }

void KindCache::invalidate() {
  snapshot_.reset();
  changes_.raise();
}

void KindCache::put(std::string_view source, ObjectPtr object) {
  const std::lock_guard lock(mutex_);
  ObjectPtr& known = sourceNamed(source).objects[object->meta.qualifiedName()];
  const std::string& fingerprint = object->meta.fingerprint;
  if (known && !fingerprint.empty() && fingerprint == known->meta.fingerprint) return;
  known = std::move(object);
  invalidate();
}

void KindCache::remove(std::string_view source, std::string_view key) {
  const std::lock_guard lock(mutex_);
  if (sourceNamed(source).objects.erase(std::string(key)) > 0) invalidate();
}

void KindCache::replace(std::string_view source, const std::vector<ObjectPtr>& objects) {
  ByName<ObjectPtr> byKey;
  for (const ObjectPtr& object : objects) byKey[object->meta.qualifiedName()] = object;
  const std::lock_guard lock(mutex_);
  ByName<ObjectPtr>& known = sourceNamed(source).objects;
  if (known == byKey) return;
  known.swap(byKey);
  invalidate();
}

void KindCache::setHealth(std::string_view source, Health health) {
  const std::lock_guard lock(mutex_);
  Health& known = sourceNamed(source).health;
  if (known == health) return;
  known = std::move(health);
  invalidate();
}

KindSnapshotPtr KindCache::snapshot() {
  const std::lock_guard lock(mutex_);
  if (snapshot_) return snapshot_;

  auto made = std::make_shared<KindSnapshot>(KindSnapshot{.kind = kind_});
  using Entry = const ByName<ObjectPtr>::value_type*;
  std::vector<Entry> entries;
  for (const auto& [name, source] : sources_) {
    if (source.health.state > made->health.state) made->health = source.health;
    const auto earlier = std::ssize(entries);
    for (const auto& entry : source.objects) entries.push_back(&entry);
    // The merge is stable, so of two objects with one key that of the earlier source comes first.
    std::inplace_merge(entries.begin(), entries.begin() + earlier, entries.end(),
                       [](Entry a, Entry b) { return a->first < b->first; });
  }
  entries.erase(std::unique(entries.begin(), entries.end(), [](Entry a, Entry b) { return a->first == b->first; }),
                entries.end());
  for (Entry entry : entries) made->add(entry->second);
  snapshot_ = std::move(made);
  return snapshot_;
}

}  // namespace allot
