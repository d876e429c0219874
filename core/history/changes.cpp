#include "core/history/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace allot::history {
namespace {

using SideMember = RequestChange::Side RequestChange::*;

void addPod(RequestChange& change, SideMember side, const ResourceSummary& pod) {
  ++(change.*side).pods;
  for (const auto& [resource, figures] : pod) {
    change.before.requests.try_emplace(resource);
    change.after.requests.try_emplace(resource);
    (change.*side).requests[resource] += figures.requested.value_or(Amount());
  }
}

/// The largest change of any resource, as a share of all that is requested of it.
double shareChanged(const RequestChange& change, const RequestChange& total) {
  double largest = 0;
  for (const auto& [resource, after] : change.after.requests) {
    const Amount whole = std::max({total.before.requests.at(resource), total.after.requests.at(resource), Amount(1)});
    largest = std::max(largest, std::abs((after - change.before.requests.at(resource)) / whole));
  }
  return largest;
}

}  // namespace

std::vector<RequestChange> readChanges(const SeriesReader& reader, const std::string& node, const std::string& ns,
                                       Time since, Time until, RequestChange& total) {
  ByName<RequestChange> workloads;
  const auto addPodsAt = [&](Time time, SideMember side) {
    reader.readAllocations(
        {.node = node, .ns = ns, .from = time, .until = time + 1ms}, [&](const AllocationInterval& pod) {
          if (pod.node.empty()) return;
          RequestChange& change = workloads[fmt::format("{} {} {}", pod.ns, pod.ownerName, pod.ownerKind)];
          change.ns = pod.ns;
          change.workload = {pod.ownerKind, pod.ownerName};
          addPod(change, side, pod.summaryOf());
          addPod(total, side, pod.summaryOf());
        });
  };
  addPodsAt(since, &RequestChange::before);
  addPodsAt(until, &RequestChange::after);

  struct Ranked {
    double share;
    RequestChange* change;
  };
  std::vector<Ranked> ranked;
  for (auto& [key, change] : workloads) {
    const double share = shareChanged(change, total);
    if (share > 0 || change.before.pods != change.after.pods) ranked.push_back({share, &change});
  }
  std::ranges::stable_sort(ranked, std::greater(), &Ranked::share);
  std::vector<RequestChange> changes;
  changes.reserve(ranked.size());
  for (const Ranked& entry : ranked) changes.push_back(std::move(*entry.change));
  return changes;
}

}  // namespace allot::history
