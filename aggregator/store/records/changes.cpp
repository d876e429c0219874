#include "aggregator/store/records/changes.h"

#include <cmath>

#include "aggregator/store/records/promises.h"
#include "shared/base/error.h"

namespace allot::history {

std::vector<RequestChange> readChanges(Database& db, const std::string& node, const std::string& ns, Time since,
                                       Time until, RequestChange& total) {
  ByName<RequestChange> workloads;
  for (const auto& moment : {std::pair(since, &RequestChange::before), std::pair(until, &RequestChange::after)}) {
    readPromises(db, {.node = node, .ns = ns, .from = moment.first, .until = moment.first + 1ms},
                 [&](const Promise& it) {
                   if (it.node.empty()) return;
                   RequestChange& change = workloads[fmt::format("{} {} {}", it.ns, it.ownerName, it.ownerKind)];
                   change.ns = it.ns;
                   change.workload = {it.ownerKind, it.ownerName};
                   const ResourceSummary ledger = parseFigures(it.figures);
                   for (RequestChange* sum : {&change, &total}) {
                     ++(sum->*moment.second).pods;
                     for (const auto& [resource, figures] : ledger) {
                       sum->before.requests.try_emplace(resource);
                       sum->after.requests.try_emplace(resource);
                       (sum->*moment.second).requests[resource] += figures.requested.value_or(Amount());
                     }
                   }
                 });
  }
  std::vector<std::pair<double, RequestChange*>> moved;
  for (auto& [key, change] : workloads) {
    double move = 0;
    for (const auto& [resource, amount] : change.after.requests) {
      const Amount whole = std::max({total.before.requests[resource], total.after.requests[resource], Amount(1)});
      move = std::max(move, std::abs((amount - change.before.requests[resource]) / whole));
    }
    if (move > 0 || change.before.pods != change.after.pods) moved.emplace_back(-move, &change);
  }
  std::ranges::stable_sort(moved, {}, &std::pair<double, RequestChange*>::first);
  std::vector<RequestChange> changes;
  changes.reserve(moved.size());
  for (const auto& entry : moved) changes.push_back(std::move(*entry.second));
  return changes;
}

}  // namespace allot::history
