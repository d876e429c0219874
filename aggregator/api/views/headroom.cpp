#include "aggregator/api/views/headroom.h"

#include <cmath>

#include "aggregator/api/service.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/allocations.h"
#include "core/accounting/headroom.h"
#include "core/admission/quota.h"

namespace allot::api {
namespace {

double growthOf(const history::Growth& growth, std::string_view name) {
  const double* perDay = lookup(growth, name);
  return perDay == nullptr ? 0 : *perDay;
}

/// As `growthOfNamespace` names it. Empty for a key that doesn't count pods.
std::string figureUnder(const QuotaKey& key) {
  if (key.counts == QuotaKey::Counts::Requests) return fmt::format("requests.{}", key.resource);
  if (key.counts == QuotaKey::Counts::Limits) return fmt::format("limits.{}", key.resource);
  return key.isOfPods() ? std::string(kPods) : "";
}

}  // namespace

HeadroomView::HeadroomView(const Call& call, const Snapshot& snapshot, const std::vector<NodeView>& nodes,
                           const Selector& selector, const std::string& label, bool withTrends)
    : call_(call), snapshot_(snapshot) {
  for (const NodeView& node : nodes) {
    const std::string* value = lookup(node.labels(), label);
    if (!node.isPlainHost()) nodes_[value == nullptr ? std::nullopt : std::optional(*value)].push_back(node.node);
  }
  if (!withTrends || nodes_.empty() || call.service.db.damage()) return;
  call.service.db.read([&](history::Database& db) {
    days_ = history::daysForTrend(history::oldestAllocation(db).value_or(snapshot.time), snapshot.time);
    if (days_.empty()) return;
    growth_ = call.service.trends.get(snapshot.time, fmt::format("nodes {} {}", label, formatSelector(selector)), [&] {
      return history::growthOfNodes(history::StoredHistory(db), days_, selector, label);
    });
  });
}

void HeadroomView::write(json::Writer& out, const std::optional<std::string>& group) const {
  const std::vector<const Node*>* nodes = lookup(nodes_, group);
  if (nodes == nullptr) return out.null();
  const FreeRoom room = freeRoomOf(snapshot_, *nodes);
  const history::Growth* growth = lookup(growth_, group);
  out.object([&] {
    out.field("usualPod", room.usualPod.empty() ? std::nullopt : std::optional(room.usualPod));
    out.field("usualPodsThatFit", room.usualPodsThatFit);
    out.key("resources").object([&] {
      for (const auto& entry : room.stranded) {
        const Amount usable = amountIn(room.usable, entry.first);
        const double perDay = growth == nullptr ? 0 : growthOf(*growth, entry.first);
        out.key(entry.first).object([&] {
          out.field("usable", usable);
          out.field("stranded", entry.second);
          out.field("growthPerDay", growth == nullptr ? std::nullopt : std::optional(std::llround(perDay)));
          out.field("runsOut", history::runsOutAt(snapshot_.time, usable, perDay));
        });
      }
    });
  });
}

history::Growth HeadroomView::growthOfNamespace(const std::string& ns) const {
  const auto read = [&] {
    history::GrowthByGroup growth;
    call_.service.db.read(
        [&](history::Database& db) { growth[ns] = history::growthOfNamespace(history::StoredHistory(db), days_, ns); });
    return growth;
  };
  return call_.service.trends.get(snapshot_.time, "namespace " + ns, read)[ns];
}

void HeadroomView::writeQuotasRunningOut(json::Writer& out) const {
  const std::optional<Index<ResourceQuota>> quotas = snapshot_.all<ResourceQuota>().ifComplete();
  if (days_.empty() || !quotas || !call_.caller.hasOptionalRights) return out.null();
  Gaps unused;
  out.array([&] {
    for (const ResourceQuota& quota : *quotas) {
      // History doesn't say which pods were in a scope.
      if (!quota.scopes.empty()) continue;
      const history::Growth growth = growthOfNamespace(quota.meta.ns);
      if (std::ranges::none_of(growth, [](const auto& figure) { return figure.second > 0; })) continue;
      for (const QuotaUse& use : quotaUsesIn(snapshot_, quota.meta.ns, unused)) {
        const QuotaKey key(use.key);
        const double perDay = growthOf(growth, figureUnder(key));
        const std::optional<Time> end = history::runsOutAt(snapshot_.time, use.hard - use.used, perDay);
        if (use.quota != quota.meta.name || !end) continue;
        out.object([&] {
          out.field("namespace", quota.meta.ns);
          out.field("name", use.quota);
          out.field("key", use.key);
          out.field("used", use.used);
          out.field("hard", use.hard);
          out.field("growthPerDay", perDay);
          out.field("runsOut", end);
        });
      }
    }
  });
}

}  // namespace allot::api
