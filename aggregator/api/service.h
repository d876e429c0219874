#pragma once

#include <atomic>

#include "aggregator/api/node_item_cache.h"
#include "aggregator/api/trend_cache.h"
#include "aggregator/api/what_if_slots.h"
#include "aggregator/controllers/catalog.h"
#include "aggregator/controllers/registry.h"
#include "aggregator/notify/settings.h"
#include "aggregator/recording/recorder.h"
#include "aggregator/recording/timekeeper.h"
#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/remote/store.h"
#include "aggregator/store/series/archive.h"
#include "core/sizing/subject.h"

namespace allot::api {

constexpr size_t kWorkers = kMaxWhatIfs + 8;

/// All that the routes answer from: in the aggregator, and in the CLI when it works alone.
struct Service {
  /// Without `path` nothing is kept, and findings open at first sight. `cluster` may be null.
  Service(Origin origin, const std::optional<std::string>& path, std::shared_ptr<kube::Cluster> given)
      : cluster(std::move(given)),
        caches(origin),
        db(path.value_or(":memory:")),
        clock(runtime::machineClock(), startOfClock(db, cluster && path)),
        archive(db),
        specs(db, origin),
        past(db),
        findings(db, path.has_value()),
        registry(caches, db, cluster, path.has_value()),
        catalog(caches, db, cluster) {}

  /// A request holds a slot during a what-if or a long read of history. This throws if its caller may have no more.
  std::shared_ptr<void> takeSlot() { return whatIfs.take(); }

  const std::shared_ptr<kube::Cluster> cluster;
  Caches caches;
  history::HistoryFile db;
  runtime::ClockGuard clock;
  history::Archive archive;
  SpecRecorder specs;
  PastSnapshots past;
  HistoryLimits historyLimits;
  remote::Store remote;
  notify::Settings notify;
  FindingTracker findings;
  Registry registry;
  Catalog catalog;
  NodeItemCache nodeItems;
  TrendCache trends;
  WhatIfSlots whatIfs;
  /// Where this is set, recommendations read a range of use from it, and not from history.
  std::function<std::unique_ptr<UsageHistorySource>(Time from, Time until)> otherUsage;
  std::atomic<bool> leading = true;  ///< False while another replica may be the one that acts.
};

}  // namespace allot::api
