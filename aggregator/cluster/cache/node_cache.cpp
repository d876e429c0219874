#include "aggregator/cluster/cache/node_cache.h"

namespace allot {

void NodeCache::invalidate() {
  index_.reset();
  changes_.raise();
}

void NodeCache::put(NodePtr node) {
  const std::lock_guard lock(mutex_);
  NodePtr& known = nodes_[node->name];
  known = std::move(node);
  invalidate();
}

void NodeCache::remove(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (nodes_.erase(name) > 0) deleted_[name] = now();
  invalidate();
}

void NodeCache::replace(ByName<NodePtr> nodes) {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : nodes_) {
    if (!nodes.contains(entry.first)) deleted_[entry.first] = now();
  }
  nodes_ = std::move(nodes);
  invalidate();
}

void NodeCache::noteDeleted(const ByName<Time>& times) {
  const std::lock_guard lock(mutex_);
  deleted_.insert(times.begin(), times.end());
}

void NodeCache::forgetDeletedBefore(Time time) {
  const std::lock_guard lock(mutex_);
  std::erase_if(deleted_, [&](const auto& entry) { return entry.second < time || nodes_.contains(entry.first); });
}

std::optional<Time> NodeCache::deletedAt(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const Time* time = lookup(deleted_, name);
  return time == nullptr || nodes_.contains(name) ? std::nullopt : std::optional(*time);
}

NodePtr NodeCache::find(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const NodePtr* found = lookup(nodes_, name);
  return found == nullptr ? nullptr : *found;
}

std::shared_ptr<const ByName<NodePtr>> NodeCache::index() {
  const std::lock_guard lock(mutex_);
  if (!index_) index_ = std::make_shared<const ByName<NodePtr>>(nodes_);
  return index_;
}

}  // namespace allot
