#pragma once

#include "aggregator/store/series/frame.h"
#include "aggregator/store/sqlite/database.h"

// What a remote store has yet to be sent.
namespace allot::history {

struct QueuedFrame {
  int64_t id = 0;
  Time time;
  std::string bytes;  ///< Empty where they don't match their checksum.
};

void queueFrame(Database& db, Time time, const FrameWriter& frame);
/// The oldest, up to about `size` bytes of them.
std::vector<QueuedFrame> queuedFrames(Database& db, size_t size);
void dequeueUpTo(Database& db, int64_t id);
int64_t queueLength(Database& db);
/// Gives up the oldest `count`, and counts them as lost. Returns how many there were.
int64_t abandonOldest(Database& db, int64_t count);
/// The same for up to `most` that were queued before `time`.
int64_t abandonQueuedBefore(Database& db, Time time, int64_t most);

/// Counters that outlive a restart. They are stored under these numbers, so only append.
enum class Counter {
  AbandonedFrames,
  RefusedSamples,
  SpecsSentUntil,
  LastBelievedTime,
  HighestBelievedTime,
  NotifyingSince,
  LastNotifiedKill,
  FindingsNotifiedUntil
};
int64_t readCounter(Database& db, Counter counter);
void writeCounter(Database& db, Counter counter, int64_t value);

}  // namespace allot::history
