#pragma once

#include <mutex>
#include <optional>

#include "aggregator/cluster/cache/change_signal.h"
#include "core/model/node.h"
#include "shared/base/time.h"

namespace allot {

/// The cluster's Nodes. Thread-safe.
class NodeCache {
 public:
  /// `changes` must outlive it.
  explicit NodeCache(ChangeSignal& changes) : changes_(changes) {}

  void put(NodePtr node);
  void remove(const std::string& name);
  void replace(ByName<NodePtr> nodes);

  /// For the Nodes of an earlier run. A name counts as deleted until a Node has it again.
  void noteDeleted(const ByName<Time>& times);
  void forgetDeletedBefore(Time time);
  /// Empty for a present Node, and for a name that was none.
  std::optional<Time> deletedAt(std::string_view name);

  /// Null where there is none.
  NodePtr find(std::string_view name);
  /// The same pointer for as long as no Node changes.
  std::shared_ptr<const ByName<NodePtr>> index();

 private:
  void invalidate();

  ChangeSignal& changes_;
  std::mutex mutex_;
  ByName<NodePtr> nodes_;
  ByName<Time> deleted_;
  std::shared_ptr<const ByName<NodePtr>> index_;  ///< Null once it is out of date.
};

}  // namespace allot
