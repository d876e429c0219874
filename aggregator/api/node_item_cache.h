#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/accounting/nodes.h"

namespace allot::api {

/// One item of the nodes view, with what the view sorts by.
struct NodeItem {
  std::string name;
  int64_t pods = 0;
  bool stale = false;
  ResourceSummary resources;
  std::string text;  ///< The whole item as JSON.
};
using NodeItemPtr = std::shared_ptr<const NodeItem>;

/// Keeps each node's item for as long as all that it was made from stays the same. Few nodes change between two
/// requests, and writing the JSON of the others would take most of the time. Thread-safe.
class NodeItemCache {
 public:
  using Filter = std::function<bool(std::string_view name, const Labels& labels)>;
  using Render = std::string (*)(const NodeView&);

  /// The items of the nodes that `isSelected` accepts, and then those of the plain hosts. `render` must be the same in
  /// every call.
  std::vector<NodeItemPtr> itemsOf(const Snapshot& snapshot, const Filter& isSelected, Render render);

 private:
  /// What a snapshot has of one node. A part that it lacks is a null pointer.
  struct Inputs {
    const std::string& name;
    const NodePtr& node;
    const NodePodsPtr& pods;
    const std::shared_ptr<const Observation>& observation;
  };
  /// The pointers are weak, so that the cache keeps no old report or pod alive.
  struct Entry {
    std::weak_ptr<const void> node;
    std::weak_ptr<const void> pods;
    std::weak_ptr<const void> observation;
    std::weak_ptr<const void> metrics;  ///< It is set only where the node's use comes from metrics.k8s.io.
    UsageSource source = UsageSource::None;
    NodeItemPtr item;
  };

  static NodeItemPtr itemOf(const Snapshot& snapshot, const Inputs& inputs, Entry& entry, Render render);

  std::mutex mutex_;
  ByName<Entry> entries_;
};

}  // namespace allot::api
