#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "shared/model/report.h"

namespace allot::uplink {

/// Reports that some server has yet to acknowledge. Thread-safe.
///
/// On disk each is one zstd frame of its JSON, named `LANE-MILLISECONDS-SPOOL-SEQUENCE.zst`; the lane is `k` for kills
/// and `m` for a measurement. One that is damaged, or that a server refused, is kept in the folder `rejected`.
class Spool {
 public:
  struct Item {
    std::string name;
    std::string body;
    std::optional<Time> measured;  ///< Of the newest measurement.
  };
  struct Totals {
    size_t reports = 0;
    Bytes size;
    int64_t dropped = 0, rejected = 0;
  };

  /// Past `bound` the oldest measurements go, and kills only after them. Servers are numbered from 0.
  Spool(std::string folder, Bytes bound, size_t servers);

  /// Gives the report its spool id and sequence. Where the disk fails, it is kept in memory.
  void add(Report report);

  /// Waits for a report that `server` lacks: kills first, then the newest measurement, then the backlog in order.
  std::optional<Item> next(size_t server, const std::stop_token& stop);
  /// Whether `server` comes to lack a kill within `patience`.
  bool awaitKill(size_t server, Duration patience, const std::stop_token& stop);
  void acknowledge(size_t server, const std::string& name);
  /// Keeps a copy aside. The other servers still get the report: they may be of a release that can read it.
  void reject(size_t server, const std::string& name);

  /// Waits until every server has the kills and the newest measurement.
  void awaitUrgent(Duration patience);
  Totals totals();

 private:
  struct Entry {
    Bytes size;
    std::string unwritten;
    std::set<size_t> acknowledged;
  };
  using Entries = ByName<Entry>;

  Entries::iterator firstFor(size_t server);
  void erase(Entries::iterator entry);
  void copyAside(const std::string& name);

  const std::string folder_;
  const Bytes bound_;
  const size_t servers_;
  const std::string id_ = randomId();
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Entries entries_;
  std::string newest_;
  Time newestTime_;
  int64_t sequence_ = 0;
  Totals totals_;
  bool diskFailing_ = false;
};

}  // namespace allot::uplink
