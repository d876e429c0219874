#pragma once

#include "core/cost/prices.h"

namespace allot {

/// What a change does to the hourly cost.
struct CostChange {
  std::string currency;
  Money nodes;     ///< The price of the nodes that come, less that of those that go.
  Money requests;  ///< What the pods then request more or less, which is taken from or given to what is idle.
  std::vector<std::string> unpricedNodes;  ///< These come or go too, but are not in the sum.

  /// `count` is negative for nodes that go.
  void addNode(const Prices& prices, const Node& node, int64_t count);
};

/// The mean rate of each resource over some nodes.
class MeanRates {
 public:
  void add(const NodePrice& price);
  bool empty() const { return totals_.empty(); }
  /// For an hour.
  Money costOf(const Amounts& requests) const;

 private:
  struct Total {
    Money price;
    __int128 capacity = 0;
  };
  ByName<Total> totals_;
};

MeanRates meanRatesOf(const Snapshot& snapshot, const Prices& prices);

}  // namespace allot
