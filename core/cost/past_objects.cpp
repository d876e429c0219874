#include "core/cost/past_objects.h"

#include <set>

namespace allot {
namespace {

/// Of each list, the earliest version that has begun by the one time and has not ended at the other.
Prices pricesAmong(const std::vector<Version<PriceList>>& lists, Time begunBy, Time notEndedAt) {
  ByName<const Version<PriceList>*> byName;
  for (const Version<PriceList>& list : lists) {
    if (list.since > begunBy || list.until <= notEndedAt) continue;
    const Version<PriceList>*& earliest = byName[list.content->meta.name];
    if (earliest == nullptr || list.since < earliest->since) earliest = &list;
  }
  std::vector<const PriceList*> inOrder;
  for (const auto& entry : byName) inOrder.push_back(entry.second->content.get());
  return Prices(std::move(inOrder));
}

}  // namespace

std::vector<PricePeriod> pricePeriods(const std::vector<Version<PriceList>>& lists, Time from, Time until) {
  std::set<Time> changes{until};
  std::set<Time> beginnings;
  for (const Version<PriceList>& list : lists) {
    changes.insert({list.since, list.until});
    beginnings.insert(list.since);
  }
  std::vector<PricePeriod> periods;
  for (Time since = from; since < until; since = periods.back().until) {
    PricePeriod period{since, *changes.upper_bound(since), pricesAmong(lists, since, since)};
    if (const auto next = beginnings.upper_bound(since); period.prices.empty() && next != beginnings.end()) {
      period.prices = pricesAmong(lists, *next + kAppliedTogetherWithin, *next);
      period.isBeforeItsLists = true;
    }
    periods.push_back(std::move(period));
  }
  return periods;
}

}  // namespace allot
