#pragma once

#include <tuple>

#include "aggregator/accounting/ledger.h"
#include "aggregator/history/database.h"

namespace allot::history {

constexpr Duration kRollupStep = 5min;
/// After this only the rollups remain.
constexpr Duration kKeepSamples = 48h;

/// What a series is about.
struct SeriesKey {
  std::string_view level;  ///< node, pod, container or cgroup
  std::string node, ns, pod, container, cgroup;
  std::string workload;  ///< KIND/NAME. No part of its identity: it may become known later.

  bool operator<(const SeriesKey& other) const {
    return std::tie(level, node, ns, pod, container, cgroup) <
           std::tie(other.level, other.node, other.ns, other.pod, other.container, other.cgroup);
  }
};

/// Makes the series where it is new.
int64_t seriesId(Database& db, const SeriesKey& key);

void addSample(Database& db, int64_t series, Time time, Duration covered, const Usage& usage);

/// A ledger's requests, limits and allocatable as they are stored: equal texts are equal promises.
std::string promiseText(const Ledger& ledger);
Ledger parsePromise(std::string_view text);
/// Ends the series' open promise, and unless `text` is empty begins another.
void changePromise(Database& db, int64_t series, Time time, std::string_view text);
/// Ends the promises that an earlier run left open, at its last heartbeat.
void closePromises(Database& db);
void beat(Database& db, Time time);

}  // namespace allot::history
