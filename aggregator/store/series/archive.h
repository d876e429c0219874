#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "aggregator/store/series/frame.h"
#include "aggregator/store/series/series.h"

namespace allot::history {

/// One report, or one node's part of an answer of metrics.k8s.io. Its views must last until it is stored.
struct Delivery {
  std::string_view node, spool;  ///< Without a spool it leaves no receipt.
  int64_t sequence = 0;
  Time time;
  Duration skew{};  ///< What must be added to `time` to get the time by our clock.
  std::vector<std::pair<Names, Slice>> samples;
  std::function<void()> alongside;  ///< Runs in the same transaction, unless the delivery is a duplicate.
  bool fromMetricsApi = false;
};

/// Takes samples in. Deliveries that come while one is being written share the next commit. Thread-safe.
///
/// No moment of a node is stored twice. If metrics.k8s.io has stood in for a silent agent, the agent's late samples of
/// that time are passed over.
class Archive {
 public:
  explicit Archive(Database& db, Time opened = now()) : db_(db), opened_(opened) {}

  /// Returns once the delivery is on disk, and false where it was there before. Throws where it can't be stored.
  bool store(const Delivery& delivery);
  /// From now on each frame is also queued for a remote store.
  void forward() { forwards_ = true; }
  int64_t reports() const { return reports_; }
  /// Since when agents have been able to deliver.
  Time opened() const { return opened_; }

 private:
  struct PendingWrite;
  struct OpenSeries {
    size_t namesHash = 0;
    int64_t id = 0;
    Time since;  ///< Its stored range is known to reach back to here.
  };
  /// What is remembered of a node's last delivery, so that the next one needs no lookups.
  struct CachedNode {
    int64_t id = 0;
    Time used;                       ///< When it last had a frame.
    std::vector<OpenSeries> series;  ///< In order of hash.
  };

  void writeAll(const std::vector<PendingWrite*>& batch);
  bool write(const Delivery& delivery, Time present);
  CachedNode& cachedNode(std::string_view name);
  /// Also opens the series that are new in this delivery, and closes those that it no longer has.
  FrameWriter frameOf(const Delivery& delivery, CachedNode& node);
  void closeMissingSeries(const CachedNode& node, const std::vector<OpenSeries>& present);

  Database& db_;
  const Time opened_;
  std::atomic<bool> forwards_ = false;
  std::atomic<int64_t> reports_ = 0;
  std::mutex mutex_;
  std::condition_variable written_;
  std::vector<PendingWrite*> waiting_;
  bool writing_ = false;
  std::unordered_map<std::string, CachedNode> nodes_;  ///< Only the thread that is writing uses it.
  Time swept_;
};

/// A series that was looked up or sealed within this time is not deleted, however old its samples are. An `Archive` may
/// still have its id.
constexpr Duration kHoldSeries = 3h;

}  // namespace allot::history
