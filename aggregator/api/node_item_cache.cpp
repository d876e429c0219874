#include "aggregator/api/node_item_cache.h"

namespace allot::api {
namespace {

/// A weak pointer keeps its owner's address from being used again, so an equal owner is the very same object.
template <class T>
bool hasSameOwner(const std::weak_ptr<const void>& kept, const std::shared_ptr<T>& given) {
  return !kept.owner_before(given) && !given.owner_before(kept);
}

/// Looks up names that come in ascending order, in one pass over a map of pointers.
template <class Pointer>
class OrderedLookup {
 public:
  explicit OrderedLookup(const ByName<Pointer>& map) : at_(map.begin()), end_(map.end()) {}

  /// Null where the map lacks the name.
  const Pointer& find(const std::string& name) {
    while (at_ != end_ && at_->first < name) ++at_;
    return at_ != end_ && at_->first == name ? at_->second : none_;
  }

 private:
  typename ByName<Pointer>::const_iterator at_, end_;
  const Pointer none_;
};

}  // namespace

NodeItemPtr NodeItemCache::itemOf(const Snapshot& snapshot, const Inputs& inputs, Entry& entry, Render render) {
  const bool stale = inputs.observation && inputs.observation->staleAt(snapshot.time);
  const UsageSource source =
      inputs.observation && !stale ? UsageSource::Agent : usageOfNode(snapshot, inputs.name).source;
  const auto metrics = source == UsageSource::MetricsApi ? snapshot.metrics : nullptr;
  if (entry.item && entry.item->stale == stale && entry.source == source && hasSameOwner(entry.node, inputs.node) &&
      hasSameOwner(entry.pods, inputs.pods) && hasSameOwner(entry.observation, inputs.observation) &&
      hasSameOwner(entry.metrics, metrics))
    return entry.item;

  NodeView view = nodeViewOf(snapshot, inputs.name);
  std::string text = render(view);
  text.shrink_to_fit();
  auto item = std::make_shared<const NodeItem>(
      NodeItem{inputs.name, view.pods, view.stale, std::move(view.resources), std::move(text)});
  entry = {inputs.node, inputs.pods, inputs.observation, metrics, source, item};
  return item;
}

std::vector<NodeItemPtr> NodeItemCache::itemsOf(const Snapshot& snapshot, const Filter& isSelected, Render render) {
  const std::lock_guard lock(mutex_);
  std::vector<NodeItemPtr> items;
  items.reserve(snapshot.nodes().size());
  OrderedLookup pods(snapshot.podIndex->byNode);
  OrderedLookup observations(snapshot.observations);
  auto nextEntry = entries_.begin();
  for (const auto& [name, node] : snapshot.nodes()) {
    if (!isSelected(name, node->labels)) continue;
    const auto entry = entries_.try_emplace(nextEntry, name);
    items.push_back(itemOf(snapshot, {name, node, pods.find(name), observations.find(name)}, entry->second, render));
    nextEntry = std::next(entry);
  }

  size_t plainHosts = 0;
  OrderedLookup nodes(snapshot.nodes());
  for (const auto& [name, observation] : snapshot.observations) {
    if (nodes.find(name)) continue;
    ++plainHosts;
    if (!isSelected(name, {})) continue;
    items.push_back(itemOf(snapshot, {name, nullptr, nullptr, observation}, entries_[name], render));
  }
  if (entries_.size() > snapshot.nodes().size() + plainHosts) {
    std::erase_if(entries_, [&](const auto& entry) {
      return snapshot.node(entry.first) == nullptr && !snapshot.observations.contains(entry.first);
    });
  }
  return items;
}

}  // namespace allot::api
