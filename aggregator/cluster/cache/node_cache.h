#pragma once

#include <mutex>

#include "aggregator/cluster/cache/change_signal.h"
#include "core/model/node.h"

namespace allot {

/// The cluster's Nodes. Thread-safe.
class NodeCache {
 public:
  /// `changes` must outlive it.
  explicit NodeCache(ChangeSignal& changes) : changes_(changes) {}

  void put(NodePtr node);
  void remove(const std::string& name);
  void replace(ByName<NodePtr> nodes);

  /// Null where there is none.
  NodePtr find(std::string_view name);
  /// The same pointer for as long as no Node changes.
  std::shared_ptr<const ByName<NodePtr>> index();

 private:
  void invalidate();

  ChangeSignal& changes_;
  std::mutex mutex_;
  ByName<NodePtr> nodes_;
  std::shared_ptr<const ByName<NodePtr>> index_;  ///< Null once it is out of date.
};

}  // namespace allot
