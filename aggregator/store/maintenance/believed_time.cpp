#include "aggregator/store/maintenance/believed_time.h"

#include <algorithm>

#include "aggregator/store/records/runs.h"
#include "aggregator/store/series/outbox.h"
#include "aggregator/store/series/packs.h"
#include "aggregator/store/series/tiers.h"

namespace allot::history {

std::optional<BelievedTime> readBelievedTime(Database& db) {
  const auto read = [&](Counter counter) { return Time(Duration(readCounter(db, counter))); };
  if (const Time last = read(Counter::LastBelievedTime); last != Time())
    return BelievedTime{last, read(Counter::HighestBelievedTime)};
  // The release that wrote this file believed every clock.
  const std::optional<Time> heartbeat = lastHeartbeat(db);
  return heartbeat ? std::optional(BelievedTime{std::min(*heartbeat, now()), *heartbeat}) : std::nullopt;
}

void saveBelievedTime(Database& db, BelievedTime time) {
  writeCounter(db, Counter::LastBelievedTime, time.last.time_since_epoch().count());
  writeCounter(db, Counter::HighestBelievedTime, time.highest.time_since_epoch().count());
}

void lowerFutureHorizons(Database& db, Time present) {
  db.run("UPDATE horizons SET time = ? WHERE time > ?", floorTo(present, kSealEvery), present);
}

void redateFutureRecords(Database& db, Time present) {
  db.run("UPDATE specs SET since = ?1 WHERE since > ?1", present);
  db.run("UPDATE specs SET until = ?1 WHERE until > ?1 AND until < ?2", present, Time::max());
  db.run("UPDATE allocations SET since = ?1 WHERE since > ?1", present);
  db.run("UPDATE allocations SET until = ?1 WHERE until > ?1 AND until < ?2", present, Time::max());
  endPackedIntervalsAt(db, present);
  db.run("UPDATE OR REPLACE node_labels SET since = ?1 WHERE since > ?1", present);
  db.run("DELETE FROM runs WHERE began > ?", present);
  db.run("UPDATE runs SET seen = ?1 WHERE seen > ?1", present);
  db.run("DELETE FROM findings WHERE opened > ?", present);
  db.run("UPDATE findings SET closed = ?1 WHERE closed > ?1", present);
  db.run("DELETE FROM resizes WHERE time > ?", present);
  db.run("DELETE FROM firings WHERE time > ?", present);
  db.run("UPDATE decisions SET time = ?1 WHERE time > ?1", present);
  const int64_t millis = present.time_since_epoch().count();
  if (readCounter(db, Counter::SpecsSentUntil) > millis) writeCounter(db, Counter::SpecsSentUntil, millis);
}

}  // namespace allot::history
