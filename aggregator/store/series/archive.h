#pragma once

#include <atomic>
#include <condition_variable>
#include <unordered_map>

#include "aggregator/store/series/series.h"
#include "aggregator/store/series/slice.h"

namespace allot::history {

/// One report, or one node's part of an answer of metrics.k8s.io. Its views must last until it is stored.
struct Delivery {
  std::string_view node, spool;  ///< Without a spool it leaves no receipt.
  int64_t sequence = 0;
  Time time;
  Duration skew{};
  std::vector<std::pair<Names, Slice>> samples;
  std::function<void()> alongside;  ///< Runs in the same transaction, unless it is a duplicate.
};

/// Takes samples in. Deliveries that come while one is being written share the next commit. Thread-safe.
class Archive {
 public:
  explicit Archive(Database& db) : db_(db) {}

  /// Returns once it is on disk: false where it was there before. Throws where it is not.
  bool store(const Delivery& delivery);
  /// From now on each frame is queued for a remote store too.
  void forward() { forwards_ = true; }
  int64_t reports() const { return reports_; }

 private:
  struct Ticket;
  /// A node's series by a hash of all their names, as of its last report.
  struct Known {
    int64_t id = 0;
    Time used;
    std::vector<std::pair<size_t, int64_t>> series;
  };
  void writeAll(const std::vector<Ticket*>& batch);
  bool write(const Delivery& delivery, Time present);

  Database& db_;
  std::atomic<bool> forwards_ = false;
  std::atomic<int64_t> reports_ = 0;
  std::mutex mutex_;
  std::condition_variable written_;
  std::vector<Ticket*> waiting_;
  bool writing_ = false;
  std::unordered_map<std::string, Known> known_;  ///< For the thread that writes.
  Time swept_;
};

/// A series that was looked up or sealed within this time is not deleted, however old its samples are.
constexpr Duration kHoldSeries = 3h;

}  // namespace allot::history
