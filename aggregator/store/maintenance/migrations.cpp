#include "aggregator/store/maintenance/migrations.h"

#include <algorithm>
#include <map>

#include "aggregator/cluster/kinds/stored_fields.h"
#include "aggregator/store/maintenance/schema.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/checksum.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/series.h"
#include "aggregator/store/series/tiers.h"
#include "aggregator/store/sqlite/digest.h"
#include "shared/base/error.h"
#include "shared/json/value.h"

namespace allot::history {
namespace {

/// Takes rows of time, covered, cpu, cpu_peak, memory and memory_peak.
std::map<Time, std::vector<Slice>> slicesByHour(Rows rows) {
  const auto rounded = [&](int column) -> std::optional<int64_t> {
    if (!rows.real(column)) return std::nullopt;
    return static_cast<int64_t>(std::min(*rows.real(column) + 0.5, 9e18));
  };
  std::map<Time, std::vector<Slice>> hours;
  while (rows.next()) {
    const Time time = rows.time(0);
    if (time != storable(time)) continue;
    const Usage usage{unitOf<Millicores>(rounded(2)), unitOf<Millicores>(rounded(3)), unitOf<Bytes>(rounded(4)),
                      unitOf<Bytes>(rounded(5))};
    hours[floorTo(time, kSealEvery)].push_back(sampleOf(time, Duration(rows.integer(1)), usage));
  }
  return hours;
}

Level levelNamed(std::string_view name) {
  for (const Level level : {Level::Node, Level::Pod, Level::Container}) {
    if (nameOf(level) == name) return level;
  }
  return Level::Cgroup;
}

/// Format 1 deleted samples at any moment, so the oldest five minutes of them may be incomplete. Returns the time from
/// which they are whole.
Time wholeSamplesFrom(Database& db) {
  const Time oldest(
      Duration(db.number("SELECT min(time) FROM samples WHERE (SELECT min(time) FROM samples) - (SELECT min(time) FROM "
                         "rollups) >= 300000")));
  const Duration step = kTiers[kFiveMinutes].step;
  return floorTo(oldest + step - 1ms, step);
}

/// Format 1 had a row for each sample of the last two days, and one for each five minutes.
void packRowsIntoChunks(Database& db) {
  const Time horizon = wholeSamplesFrom(db);
  raiseHorizon(db, kSamples, horizon);
  Rows series =
      db.query("SELECT id, level, node, namespace, pod, container, cgroup, workload FROM series_1 WHERE node != ''");
  while (series.next()) {
    const std::string_view workload = series.text(7);
    const Names names{.level = levelNamed(series.text(1)),
                      .cgroup = series.text(6),
                      .ns = series.text(3),
                      .pod = series.text(4),
                      .container = series.text(5),
                      .ownerKind = workload.substr(0, workload.find('/')),
                      .ownerName = workload.substr(workload.find('/') + 1)};
    auto sums =
        slicesByHour(db.query("SELECT time, covered, cpu, cpu_peak, memory, memory_peak FROM rollups WHERE series = ?1"
                              " AND (time < ?2 OR NOT EXISTS (SELECT 1 FROM samples))",
                              series.integer(0), horizon));
    auto samples = slicesByHour(
        db.query("SELECT time, covered, cpu, cpu_peak, memory, memory_peak FROM samples WHERE series = ? AND time >= ?",
                 series.integer(0), horizon));
    if (sums.empty() && samples.empty()) continue;
    const Time first = (sums.empty() ? samples : sums).begin()->second.front().time;
    const int64_t id = openSeries(db, nodeId(db, series.text(2)), names, first);
    for (auto& hour : sums) storeSums(db, {}, id, std::move(hour.second));
    for (auto& hour : samples) storeSamples(db, {}, id, std::move(hour.second));
  }
}

/// The chunks of format 2 had no header and no checksum. All were of version 1, with 17 columns. They move to their new
/// table in batches, so that each batch reuses the pages of the last.
void addChunkHeaders(Database& db) {
  do {
    for (Rows rows = db.query("SELECT key, data FROM chunks_2 ORDER BY key LIMIT 5000"); rows.next();)
      db.run("INSERT INTO chunks VALUES (?, ?)", rows.integer(0), Blob{withChecksum("\x01\x11" + rows.string(1))});
  } while (db.run("DELETE FROM chunks_2 WHERE key <= (SELECT max(key) FROM chunks)") > 0);
  db.script("DROP TABLE chunks_2");
}

/// `select` gives the key and the frame of the first row after a key, and `update` takes the frame and the key.
void addChecksumsToFrames(Database& db, const char* select, const char* update) {
  for (int64_t key = -1;;) {
    std::string frame;
    if (Rows row = db.query(select, key); row.next()) {
      key = row.integer(0);
      frame = row.string(1);
    } else {
      return;
    }
    db.run(update, Blob{withChecksum(std::move(frame))}, key);
  }
}

void setTimeRangesOfSeries(Database& db) {
  db.run("UPDATE series SET since = first, until = last");
  for (Rows nodes = db.query("SELECT id FROM nodes"); nodes.next();) {
    std::map<int64_t, Extent> unsealed;
    readFrames(db, nodes.integer(0), Time(), kEndOfTime, [&](FrameReader& frame) {
      const Time time = frame.sample().time;
      while (frame.next()) unsealed.try_emplace(frame.series(), Extent{time}).first->second.last = time;
    });
    for (const auto& [id, extent] : unsealed)
      db.run("UPDATE series SET since = min(since, ?), until = max(until, ?) WHERE id = ?", extent.first, extent.last,
             id);
  }
}

/// Copies the objects to their new table, each with a checksum. Format 2 kept the command and the arguments of
/// containers that only looked like Volcano's, and those never reach it. The objects also have the labels that node
/// intervals lacked.
void copySpecs(Database& db) {
  json::Parser parser;
  for (Rows rows = db.query("SELECT id, kind, since, object FROM specs_2 ORDER BY id"); rows.next();) {
    const int64_t id = rows.integer(0);
    const std::string_view kind = rows.text(1);
    std::string text = decompressSpec(rows.text(3));
    if (contains(text, R"("args":)") || contains(text, R"("command":)"))
      text = storedFieldsOf(parser.parse(text), kind);
    db.run("INSERT INTO specs SELECT id, source, kind, key, ?, since, until, ? FROM specs_2 WHERE id = ?",
           digestOf(text), Blob{compressSpec(text)}, id);
    if (kind == "Node") {
      const json::Value metadata = parser.parse(text)["metadata"];
      saveNodeLabels(db, metadata["name"].text(), metadata["labels"].stringMap(), rows.time(2));
    }
  }
}

}  // namespace

void migrate(Database& db, int64_t format) {
  if (format < 1) db.script(kFormat1);
  if (format < 2) db.script(kFormat2);
  if (format < 3) {
    db.script(kSeriesOfFormat3);
    addChunkHeaders(db);
    addChecksumsToFrames(db, "SELECT key, frame FROM journal WHERE key > ? ORDER BY key LIMIT 1",
                         "UPDATE journal SET frame = ? WHERE key = ?");
    addChecksumsToFrames(db, "SELECT id, frame FROM outbox WHERE id > ? ORDER BY id LIMIT 1",
                         "UPDATE outbox SET frame = ? WHERE id = ?");
  }
  // This step uses today's code for series and chunks, so it comes after all the changes to their tables.
  if (format < 2) {
    packRowsIntoChunks(db);
    db.script(kRestOfFormat2);
  }
  if (format < 3) {
    setTimeRangesOfSeries(db);
    db.script(kRecordsOfFormat3);
    copySpecs(db);
    db.script(kRestOfFormat3);
  }
  if (format < 4) db.script(kFormat4);
  db.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, kFormat));
}

}  // namespace allot::history
