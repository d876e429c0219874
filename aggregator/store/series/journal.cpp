#include "aggregator/store/series/journal.h"

#include <unordered_map>

#include "aggregator/store/series/checksum.h"
#include "shared/base/cancellation.h"

namespace allot::history {
namespace {

constexpr int kTimeBits = 42;
/// So that the last reports of an hour are in before it is sealed. Later ones cost a rewrite.
constexpr Duration kGrace = 2min;

int64_t keyOf(int64_t node, Time time) { return node << kTimeBits | storable(time).time_since_epoch().count(); }
Time timeIn(int64_t key) { return Time(Duration(key & ((int64_t{1} << kTimeBits) - 1))); }

}  // namespace

bool appendFrame(Database& db, int64_t node, Time time, const FrameWriter& frame) {
  return db.run("INSERT OR IGNORE INTO journal VALUES (?, ?)", keyOf(node, time), Blob{withChecksum(frame.bytes())}) >
         0;
}

void readFrames(Database& db, int64_t node, Time from, Time until, const std::function<void(FrameReader&)>& visit) {
  for (Rows rows =
           db.query("SELECT key, frame FROM journal WHERE key >= ? AND key < ?", keyOf(node, from), keyOf(node, until));
       rows.next();) {
    throwIfCancelled();
    db.unlessDamaged([&] {
      FrameReader frame(timeIn(rows.integer(0)), withoutChecksum(rows.text(1)));
      visit(frame);
    });
  }
}

std::optional<Extent> extentOfFrames(Database& db, int64_t node, Time from, Time until) {
  Rows row = db.query(
      "SELECT (SELECT min(key) FROM journal WHERE key >= ?1 AND key < ?2),"
      " (SELECT max(key) FROM journal WHERE key >= ?1 AND key < ?2)",
      keyOf(node, from), keyOf(node, until));
  if (!row.next() || !row.optional(0)) return std::nullopt;
  return Extent{timeIn(row.integer(0)), timeIn(row.integer(1))};
}

std::vector<NodeHour> hoursToSeal(Database& db, Time present) {
  std::vector<NodeHour> hours;
  for (int64_t after = -1;;) {
    Rows row = db.query("SELECT key FROM journal WHERE key > ? ORDER BY key LIMIT 1", after);
    if (!row.next()) break;
    const NodeHour hour{row.integer(0) >> kTimeBits, floorTo(timeIn(row.integer(0)), kSealEvery)};
    const bool isOver = hour.begins + kSealEvery + kGrace <= present;
    const bool fromWrongClock = hour.begins > present + 24h;
    if (isOver || fromWrongClock) hours.push_back(hour);
    after = keyOf(hour.node, hour.begins + kSealEvery - 1ms);
  }
  std::ranges::stable_sort(hours, {}, &NodeHour::begins);
  return hours;
}

Bytes bytesToSeal(Database& db, Time present) {
  Bytes total;
  for (const NodeHour& hour : hoursToSeal(db, present)) {
    Rows row = db.query("SELECT sum(length(frame)) FROM journal WHERE key >= ? AND key < ?",
                        keyOf(hour.node, hour.begins), keyOf(hour.node, hour.begins + kSealEvery));
    if (row.next()) total += Bytes(row.integer(0));
  }
  return total;
}

void seal(Database& db, const NodeHour& hour) {
  // An hour of slices would not fit the processor's cache. So the samples of each series are gathered in the compact
  // coding of a frame, with each sample's time in the place of the series' id.
  struct Gathered {
    FrameWriter samples{0s};
    size_t count = 0;
  };
  std::unordered_map<int64_t, Gathered> bySeries;
  const Time ends = hour.begins + kSealEvery;
  readFrames(db, hour.node, hour.begins, ends, [&](FrameReader& frame) {
    while (frame.next()) {
      Gathered& gathered = bySeries[frame.series()];
      gathered.samples.add(frame.sample().time.time_since_epoch().count(), frame.sample());
      ++gathered.count;
    }
  });
  std::vector<int64_t> ids;
  ids.reserve(bySeries.size());
  for (const auto& entry : bySeries) ids.push_back(entry.first);
  std::ranges::sort(ids);
  const Horizons horizons = readHorizons(db);
  for (const int64_t series : ids) {
    std::vector<Slice> samples;
    samples.reserve(bySeries[series].count);
    for (FrameReader each(Time(), bySeries[series].samples.bytes()); each.next();)
      samples.emplace_back(each.sample()).time = Time(Duration(each.series()));
    storeSamples(db, horizons, series, std::move(samples));
  }
  db.run("DELETE FROM journal WHERE key BETWEEN ? AND ?", keyOf(hour.node, hour.begins), keyOf(hour.node, ends - 1ms));
}

}  // namespace allot::history
