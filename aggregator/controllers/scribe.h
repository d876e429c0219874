#pragma once

#include <deque>
#include <thread>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/controllers/event.h"

namespace allot {

/// Writes policies' status and the controller's Events, on a thread of its own so that no pod waits for them.
class Scribe {
 public:
  /// `caches` must outlive it.
  Scribe(const std::shared_ptr<kube::Cluster>& cluster, Caches& caches);

  /// Thread-safe. Past a bound the oldest are dropped: the database keeps every decision.
  void tell(Event event);

 private:
  void writeStatuses(kube::Client& client);
  void writeEvents(kube::Client& client);

  Caches& caches_;
  std::mutex mutex_;
  std::deque<Event> events_;
  ByName<std::string> written_;  ///< The last status of each policy, by UID.
  std::jthread thread_;
};

}  // namespace allot
