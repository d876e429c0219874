#include "aggregator/api/messages/cost_change.h"

namespace allot::api {

void writeCostChange(json::Writer& out, const std::optional<CostChange>& change) {
  if (!change) return out.key("costChange").null();
  out.key("costChange").object([&] {
    out.fieldOrNull("currency", change->currency);
    out.field("nodesPerHour", change->nodes);
    out.field("nodesPerMonth", change->nodes.scaled(kHoursPerMonth, 1));
    out.field("requestsPerHour", change->requests);
    out.field("requestsPerMonth", change->requests.scaled(kHoursPerMonth, 1));
    out.field("unpricedNodes", change->unpricedNodes);
  });
}

}  // namespace allot::api
