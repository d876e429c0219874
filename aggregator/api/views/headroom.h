#pragma once

#include "aggregator/api/call.h"
#include "core/accounting/nodes.h"
#include "core/history/trend.h"

namespace allot::api {

/// The member `headroom` of groups of nodes, and the quotas that run out.
class HeadroomView {
 public:
  /// The groups are by `label`, or without one all `nodes` are one. `selector` has chosen `nodes`. The arguments must
  /// outlive it. A trend needs history, and is given only `withTrends`.
  HeadroomView(const Call& call, const Snapshot& snapshot, const std::vector<NodeView>& nodes, const Selector& selector,
               const std::string& label, bool withTrends);

  void write(json::Writer& out, const std::optional<std::string>& group) const;
  /// A list, or null where there is no trend or the caller may not see quotas.
  void writeQuotasRunningOut(json::Writer& out) const;

 private:
  history::Growth growthOfNamespace(const std::string& ns) const;

  const Call& call_;
  const Snapshot& snapshot_;
  std::map<std::optional<std::string>, std::vector<const Node*>> nodes_;
  std::vector<Time> days_;
  history::GrowthByGroup growth_;
};

}  // namespace allot::api
