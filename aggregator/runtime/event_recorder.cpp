#include "aggregator/runtime/event_recorder.h"

#include <utility>

#include "shared/base/log.h"

namespace allot::runtime {
namespace {

/// A hundred Events a second leave the API server free for the writes that somebody is waiting for.
constexpr size_t kBatchSize = 25;
constexpr Duration kPauseBetweenBatches = 250ms;
/// With more than this many queued there is no pause, so that a burst is written before the queue is full.
constexpr size_t kBacklog = 2'000;
/// With the queue's backoff that takes about an hour, which is as long as the API server would have kept the Event.
constexpr int kMaxTries = 120;

}  // namespace

void EventRecorder::emit(Event event) {
  const std::lock_guard lock(mutex_);
  if (events_.contains(event.identity)) return;
  if (events_.size() == kMaxQueued) drop(queue_.ready(SteadyTime::max(), 1).front());
  const std::string identity = event.identity;
  queue_.add(identity);
  events_.emplace(identity, std::move(event));
}

void EventRecorder::drop(const std::string& identity) {
  queue_.forget(identity);
  events_.erase(identity);
}

Reconciled EventRecorder::nextBatch(Instant now) {
  const std::lock_guard lock(mutex_);
  Reconciled next{.requeueAfter = kPauseBetweenBatches};
  for (const std::string& identity : queue_.ready(now.steady, kBatchSize))
    next.actions.push_back(createEvent(events_.at(identity)));
  return next;
}

Reconciled EventRecorder::reconcile(const Snapshot& /*snapshot*/, Instant now) { return nextBatch(now); }

Reconciled EventRecorder::finish(Instant now) { return nextBatch(now); }

Reconciled EventRecorder::handleResults(const std::vector<Result>& results, Instant now) {
  const std::lock_guard lock(mutex_);
  bool anyWritten = false;
  bool logged = false;
  for (const Result& result : results) {
    const Event* event = lookup(events_, result.key);
    if (event == nullptr) continue;
    // A conflict means that an earlier try, or the last leader, has written it.
    if (result.ok() || result.outcome == Outcome::Conflict) {
      anyWritten = true;
      drop(result.key);
      continue;
    }
    const int tries = queue_.retryLater(result.key, now.steady);
    if (tries == 1 && !std::exchange(logged, true))
      log::warning("writing an Event for {} {}/{}: {}", event->about.kind, event->about.ns, event->about.name,
                   result.message());
    const bool mayWorkLater = result.isTransient() || result.outcome == Outcome::Denied;
    if (!mayWorkLater || tries == kMaxTries) drop(result.key);
  }
  const bool hurry = anyWritten && events_.size() > kBacklog;
  return {.requeueAfter = hurry ? Duration::zero() : kPauseBetweenBatches};
}

}  // namespace allot::runtime
