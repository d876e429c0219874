#pragma once

#include "aggregator/store/series/series.h"
#include "core/history/slice.h"
#include "core/model/snapshot.h"

// Measurements as samples, and back. Pressure, memory growth, predicted shares and pause containers are not kept.
namespace allot::history {

Slice sampleOf(Time time, const Measurement& node);
Slice sampleOf(Time time, const CgroupReport& cgroup);

/// How much of a past moment's use to read. Each series that is read costs about 50 µs.
struct UsageScope {
  enum class Parts { Nothing, Nodes, Pods, Cgroups };
  Parts parts = Parts::Nothing;
  std::string node, ns, workload, pod;
};

/// Sets the observations and metrics of `snapshot` to those at its time.
void readUseAt(Database& db, const UsageScope& scope, Snapshot& snapshot);

/// Each node's last measurement. One that is stale at `present` comes without its cgroups.
ByName<std::shared_ptr<const Observation>> lastObservations(Database& db, Time present);

}  // namespace allot::history
