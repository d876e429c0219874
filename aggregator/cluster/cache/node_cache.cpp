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
  nodes_.erase(name);
  invalidate();
}

void NodeCache::replace(ByName<NodePtr> nodes) {
  const std::lock_guard lock(mutex_);
  nodes_ = std::move(nodes);
  invalidate();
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
