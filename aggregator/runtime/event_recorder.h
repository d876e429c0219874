#pragma once

#include <cstddef>
#include <mutex>

#include "aggregator/runtime/controller.h"
#include "aggregator/runtime/loop/work_queue.h"

namespace allot::runtime {

/// Queues the other controllers' Events and writes them. It is a controller of its own, so that no pod and no firing
/// waits for an Event.
class EventRecorder : public Controller {
 public:
  /// That is room for one Event from each of 10,000 schedules, twice.
  static constexpr size_t kMaxQueued = 20'000;

  /// Thread-safe. When the queue is full an older Event is dropped; history keeps every decision and firing.
  void emit(Event event);

  Reconciled reconcile(const Snapshot& snapshot, Instant now) override;
  Reconciled handleResults(const std::vector<Result>& results, Instant now) override;
  Reconciled finish(Instant now) override;

 private:
  Reconciled nextBatch(Instant now);
  void drop(const std::string& identity);

  std::mutex mutex_;
  WorkQueue queue_{{.first = 500ms, .max = 30s}};
  ByName<Event> events_;  ///< By identity, which is the key in the queue.
};

}  // namespace allot::runtime
