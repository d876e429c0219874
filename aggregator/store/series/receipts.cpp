#include "aggregator/store/series/receipts.h"

namespace allot::history {
namespace {

/// Consecutive sequence numbers, which share one row.
struct SequenceRange {
  int64_t first = 0, last = 0;
};

/// The last range that begins at or before `sequence`.
std::optional<SequenceRange> rangeBefore(Database& db, int64_t node, std::string_view spool, int64_t sequence) {
  Rows row = db.query(
      "SELECT first, last FROM receipts WHERE node = ? AND spool = ? AND first <= ?"
      " ORDER BY first DESC LIMIT 1",
      node, spool, sequence);
  return row.next() ? std::optional(SequenceRange{row.integer(0), row.integer(1)}) : std::nullopt;
}

/// The end of the range that begins right after `sequence`.
std::optional<int64_t> endOfRangeAfter(Database& db, int64_t node, std::string_view spool, int64_t sequence) {
  Rows row =
      db.query("SELECT last FROM receipts WHERE node = ? AND spool = ? AND first = ? + 1", node, spool, sequence);
  return row.next() ? row.optional(0) : std::nullopt;
}

}  // namespace

bool noteReceipt(Database& db, int64_t node, std::string_view spool, int64_t sequence, Time received) {
  SequenceRange joined{sequence, sequence};
  if (const auto before = rangeBefore(db, node, spool, sequence)) {
    if (before->last >= sequence) return false;
    if (before->last == sequence - 1) joined.first = before->first;
  }
  if (const auto last = endOfRangeAfter(db, node, spool, sequence)) {
    joined.last = *last;
    db.run("DELETE FROM receipts WHERE node = ? AND spool = ? AND first = ?", node, spool, sequence + 1);
  }
  db.run("INSERT INTO receipts VALUES (?, ?, ?, ?4, ?5) ON CONFLICT DO UPDATE SET last = ?4, received = ?5", node,
         spool, joined.first, joined.last, received);
  return true;
}

void noteMetricsSample(Database& db, int64_t node, Time time, Duration covered) {
  // A sample that comes a little late still continues the last period.
  const int64_t extended = db.run(
      "UPDATE metrics_periods SET until = max(until, ?2) WHERE node = ?1 AND until >= ?3"
      " AND since = (SELECT max(since) FROM metrics_periods WHERE node = ?1 AND since < ?2)",
      node, time, time - 2 * covered);
  if (extended == 0) db.run("REPLACE INTO metrics_periods VALUES (?, ?, ?)", node, time - covered, time);
}

bool coveredByMetrics(Database& db, int64_t node, Time time) {
  Rows row = db.query("SELECT until FROM metrics_periods WHERE node = ? AND since < ? ORDER BY since DESC LIMIT 1",
                      node, time);
  return row.next() && row.time(0) >= time;
}

}  // namespace allot::history
