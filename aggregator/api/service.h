#pragma once

#include <atomic>

#include "aggregator/controllers/catalog.h"
#include "aggregator/controllers/registry.h"
#include "aggregator/recording/recorder.h"
#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/remote/store.h"
#include "aggregator/store/series/archive.h"

namespace allot::api {

constexpr size_t kWorkers = 16;
constexpr size_t kMaxWhatIfs = 8;

/// All that the routes answer from: in the aggregator, and in the CLI when it works alone.
struct Service {
  /// Without `path` nothing is kept, and findings open at first sight. `cluster` may be null.
  Service(Origin origin, const std::optional<std::string>& path, std::shared_ptr<kube::Cluster> given)
      : cluster(std::move(given)),
        caches(origin),
        db(path.value_or(":memory:")),
        archive(db),
        specs(db, origin),
        past(db),
        findings(db, path.has_value()),
        registry(caches, db, cluster, path.has_value()),
        catalog(caches, db, cluster) {}

  /// A request holds a slot during a what-if or a long read of history. This throws if all slots are taken, because
  /// some workers must stay free for other requests.
  std::shared_ptr<void> takeSlot();

  const std::shared_ptr<kube::Cluster> cluster;
  Caches caches;
  history::HistoryFile db;
  history::Archive archive;
  SpecRecorder specs;
  PastSnapshots past;
  HistoryLimits historyLimits;
  remote::Store remote;
  FindingTracker findings;
  Registry registry;
  Catalog catalog;
  std::atomic<size_t> whatIfs = 0;
  std::atomic<bool> leading = true;  ///< False while another replica may be the one that acts.
};

}  // namespace allot::api
