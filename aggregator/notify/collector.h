#pragma once

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/notify/event.h"
#include "aggregator/recording/tracker.h"

namespace allot::notify {

/// Puts new kills and findings into the outbox. Each replica does that, so that a new leader has what the last one
/// didn't get rid of. Its arguments must outlive it.
class Collector {
 public:
  Collector(const Settings& settings, Caches& caches, history::Database& db, FindingTracker& findings)
      : settings_(settings), caches_(caches), db_(db), findings_(findings) {}

  /// Messages that are due before `time` are complete afterward.
  void collect(Time time);

 private:
  void begin(Time time);
  void queue(const Event& event, Time time);
  /// Returns the keys of those that are open.
  std::set<std::string> newFindings(Time time, std::vector<Event>& events);
  bool wasWrongAlready(const history::Episode& episode, Time firstChecked) const;

  const Settings& settings_;
  Caches& caches_;
  history::Database& db_;
  FindingTracker& findings_;
  const Time started_ = now();
  bool hasBegun_ = false, isFirstStart_ = false;
  Time since_;  ///< Of the first start with a receiver.
  int64_t lastKill_ = 0;
  Time announcedByLastRun_;  ///< It has dealt with the findings that had opened by then.
  std::optional<std::set<std::string>> announced_;
  ByName<Time> firstReports_;  ///< By node, for the first minutes of a first start.
};

}  // namespace allot::notify
