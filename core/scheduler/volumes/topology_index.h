#pragma once

#include <algorithm>
#include <vector>

#include "core/model/kinds/volumes.h"

namespace allot {

/// Finds the volumes, or the pools of storage, that a node may be able to use. Where each node has its own, trying all
/// of them on every node would take the square of the cluster's size.
template <class Item>
class TopologyIndex {
 public:
  void add(const Item& item, const VolumeTopology& topology) {
    const auto listsValues = [](const Requirement& it) { return it.op == Requirement::Operator::In; };
    for (const Selector& term : topology.terms) {
      const auto label = std::ranges::find_if(term, listsValues);
      if (label == term.end()) {
        others_.push_back(&item);
        continue;
      }
      for (const std::string& value : label->values) byLabel_[label->key][value].push_back(&item);
    }
  }

  /// Calls `visit` with lists that hold, between them, every item whose topology includes the node. They may hold other
  /// items too. Each is in the order in which its items were added.
  template <class Visit>
  void visitListsFor(const Labels& node, Visit visit) const {
    visit(others_);
    for (const auto& [key, byValue] : byLabel_) {
      const std::string* value = lookup(node, key);
      if (const auto* items = value == nullptr ? nullptr : lookup(byValue, *value)) visit(*items);
    }
  }

 private:
  ByName<ByName<std::vector<const Item*>>> byLabel_;
  std::vector<const Item*> others_;
};

}  // namespace allot
