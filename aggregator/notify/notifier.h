#pragma once

#include <thread>

#include "aggregator/notify/collector.h"

namespace allot::notify {

/// Fills the outbox, and empties it while this replica leads. Its arguments must outlive it.
class Notifier {
 public:
  struct Leadership {
    std::function<bool()> leads;
    /// What the leader has last said of its `sentUntil`.
    std::function<std::optional<Time>()> leaderHasSentUntil;
  };

  /// All messages that were due before `sentUntil` have been sent. It keeps that up to date while this replica leads.
  Notifier(const Settings& settings, Caches& caches, history::Database& db, FindingTracker& findings,
           Leadership leadership, std::atomic<Time>& sentUntil);
  ~Notifier();

 private:
  void keepOutbox(Time time);

  history::Database& db_;
  const Leadership leadership_;
  std::atomic<Time>& sentUntil_;
  Collector collector_;
  std::atomic<Time> collectedUntil_{};
  Time tidied_;
  std::vector<std::jthread> threads_;
};

}  // namespace allot::notify
