#include "aggregator/store/series/outbox.h"

#include "aggregator/store/series/checksum.h"

namespace allot::history {

void queueFrame(Database& db, Time time, const FrameWriter& frame) {
  db.run("INSERT INTO outbox VALUES (NULL, ?, ?, ?)", now(), time, Blob{withChecksum(frame.bytes())});
}

std::vector<QueuedFrame> queuedFrames(Database& db, size_t size) {
  std::vector<QueuedFrame> frames;
  size_t taken = 0;
  for (Rows rows = db.query("SELECT id, time, frame FROM outbox ORDER BY id"); taken < size && rows.next();) {
    frames.push_back({rows.integer(0), rows.time(1), ""});
    db.unlessDamaged([&] { frames.back().bytes = withoutChecksum(rows.text(2)); });
    taken += frames.back().bytes.size();
  }
  return frames;
}

void dequeueUpTo(Database& db, int64_t id) { db.run("DELETE FROM outbox WHERE id <= ?", id); }

int64_t queueLength(Database& db) {
  return db.number("SELECT (SELECT max(id) FROM outbox) - (SELECT min(id) FROM outbox) + 1");
}

int64_t abandonOldest(Database& db, int64_t count) {
  const int64_t deleted = db.run("DELETE FROM outbox WHERE id < (SELECT min(id) FROM outbox) + ?", count);
  if (deleted > 0) writeCounter(db, Counter::AbandonedFrames, readCounter(db, Counter::AbandonedFrames) + deleted);
  return deleted;
}

int64_t abandonQueuedBefore(Database& db, Time time, int64_t most) {
  int64_t count = 0;
  for (Rows rows = db.query("SELECT queued FROM outbox ORDER BY id LIMIT ?", most); rows.next() && rows.time(0) < time;)
    ++count;
  return abandonOldest(db, count);
}

int64_t readCounter(Database& db, Counter counter) {
  Rows row = db.query("SELECT value FROM counters WHERE id = ?", static_cast<int64_t>(counter));
  return row.next() ? row.integer(0) : 0;
}

void writeCounter(Database& db, Counter counter, int64_t value) {
  db.run("INSERT OR REPLACE INTO counters VALUES (?, ?)", static_cast<int64_t>(counter), value);
}

}  // namespace allot::history
