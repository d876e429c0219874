#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "agent/uplink/refusal.h"
#include "shared/model/report.h"

namespace allot::uplink {

/// The reports that some server has yet to acknowledge, and the order in which to send them. It is thread-safe.
///
/// On disk, each report is one zstd frame of its JSON, named `KIND-MILLISECONDS-SPOOL-SEQUENCE.zst`. The kind is `k`
/// for kills and `m` for a measurement. A report that is damaged, or that a server will never accept, is kept in the
/// folder `rejected`.
class Spool {
 public:
  struct Item {
    std::string name;
    std::string body;
    std::optional<Time> measured;  ///< Set only for the newest measurement.
  };
  struct Totals {
    size_t reports = 0;
    Bytes size;
    int64_t dropped = 0;
    int64_t rejected = 0;
  };
  /// What becomes of a report that failed.
  enum class Outcome {
    Kept,       ///< The server may be failing every report. This one keeps its place once the server works again.
    Postponed,  ///< The server accepts other reports. This one is retried after them, at growing intervals.
    Rejected,   ///< It is not sent to this server again. The others still get it, as their release may differ.
  };

  /// Past `maxSize`, the oldest measurements are dropped, and kills only after them. Servers are numbered from 0.
  Spool(std::string folder, Bytes maxSize, size_t servers);

  /// Gives the report its spool ID and sequence number. If the disk fails, the report is kept in memory.
  void add(Report report);

  /// Waits for a report that `server` lacks. Kills come first, then the newest measurement, then the backlog in order.
  /// A report that has failed lets the others pass, so that it can't block them.
  std::optional<Item> next(size_t server, const std::stop_token& stop);
  /// Returns true as soon as the next report for `server` is a kill, and false after `timeout`.
  bool waitForKill(size_t server, Duration timeout, const std::stop_token& stop);
  void acknowledge(size_t server, const std::string& name);
  Outcome recordFailure(size_t server, const std::string& name, Refusal refusal);

  /// Waits until every server has the kills and the newest measurement.
  void waitUntilUrgentSent(Duration timeout);
  Totals totals();

 private:
  using Clock = std::chrono::steady_clock;

  /// How one report has fared with one server.
  struct Delivery {
    bool done = false;
    int64_t acceptedAtLastFailure = 0;  ///< The server's count of accepted reports at that moment.
    int ownFailures = 0;                ///< Repeated failures between which the server accepted another report.
    int ownRefusals = 0;                ///< How many of the latest of those, in a row, were ambiguous refusals.
    Clock::time_point retryAt;
  };
  struct Entry {
    Bytes size;
    std::string unwritten;                  ///< The frame, if it could not be written to disk.
    std::map<size_t, Delivery> deliveries;  ///< By server. There is none before the first attempt.
  };
  using Entries = ByName<Entry>;
  struct Server {
    int64_t accepted = 0;
    bool failing = false;
  };
  /// In the order in which reports are sent.
  enum class Priority { Ready, JustFailed, Postponed, NotDue, Done };

  Priority priorityOf(const Entry& entry, size_t server) const;
  /// The report to send next. Its priority is `NotDue` or `Done` if there is nothing to send now.
  std::pair<Entries::iterator, Priority> choose(size_t server);
  void finish(Entries::iterator entry, size_t server);
  void erase(Entries::iterator entry);
  void copyToRejected(const std::string& name);

  const std::string folder_;
  const Bytes maxSize_;
  const std::string id_ = randomId();
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Server> servers_;
  Entries entries_;
  std::string newest_;  ///< The name of the newest measurement.
  Time newestTime_;
  int64_t sequence_ = 0;
  Totals totals_;
  bool diskFailing_ = false;
};

}  // namespace allot::uplink
