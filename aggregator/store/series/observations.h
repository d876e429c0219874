#pragma once

#include "aggregator/store/series/series.h"
#include "core/history/measurements.h"
#include "core/history/slice.h"
#include "core/model/snapshot.h"

// The agents' past reports, from history.
namespace allot::history {

/// How much of a past moment's use to read. Each series that is read costs about 50 µs.
struct UsageScope {
  enum class Parts { Nothing, Nodes, Pods, Cgroups };
  Parts parts = Parts::Nothing;
  std::string node, ns, workload, pod;
};

/// Sets the observations and metrics of `snapshot` to those at its time.
void readUseAt(Database& db, const UsageScope& scope, Snapshot& snapshot);

/// A host that is no node of the cluster leaves the views once it has been silent for this long.
constexpr Duration kForgetHostsAfter = 24h;

/// The last measurement of each node that is not forgotten. One that is stale at `present` comes without its cgroups.
ByName<std::shared_ptr<const Observation>> lastObservations(Database& db, Time present);

}  // namespace allot::history
