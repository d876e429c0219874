#include "aggregator/store/series/tiers.h"

#include "aggregator/store/series/checksum.h"

namespace allot::history {
namespace {

constexpr int kSeriesBits = 40, kWindowBits = 21;

/// A key is the tier, the window and the series. So new chunks go to the end of their tier, old ones leave from its
/// start in whole pages, and the table needs no index.
int64_t keyOf(size_t tier, Time time, int64_t series) {
  const auto rank = static_cast<int64_t>(kTiers.size() - 1 - tier);
  return (rank << kWindowBits | storable(time).time_since_epoch() / kTiers.at(tier).window) << kSeriesBits | series;
}

void saveChunk(Database& db, size_t tier, int64_t series, const std::vector<Slice>& slices) {
  db.run("INSERT OR REPLACE INTO chunks VALUES (?, ?)", keyOf(tier, slices.front().time, series),
         Blob{withChecksum(encodeChunk(slices))});
}

}  // namespace

Horizons readHorizons(Database& db) {
  Horizons horizons{};
  for (Rows rows = db.query("SELECT tier, time FROM horizons"); rows.next();)
    horizons.at(rows.integer(0)) = rows.time(1);
  return horizons;
}

void raiseHorizon(Database& db, size_t tier, Time time) {
  // A finer tier never outlasts a coarser one, and those of hours and days go together.
  const size_t coarsest = tier >= kHours ? kTiers.size() - 1 : tier;
  for (size_t each = 0; each <= coarsest; ++each) {
    db.run("INSERT INTO horizons VALUES (?1, ?2) ON CONFLICT DO UPDATE SET time = ?2 WHERE time < ?2",
           static_cast<int64_t>(each), storable(time));
  }
}

std::vector<Slice> loadChunk(Database& db, size_t tier, Time time, int64_t series, Depth depth) {
  Rows row = db.query("SELECT data FROM chunks WHERE key = ?", keyOf(tier, time, series));
  std::vector<Slice> slices;
  if (row.next()) db.unlessDamaged([&] { slices = decodeChunk(withoutChecksum(row.text(0)), depth); });
  return slices;
}

void storeSamples(Database& db, const Horizons& horizons, int64_t series, std::vector<Slice> samples) {
  if (floorTo(samples.front().time, kSealEvery) + kSealEvery > horizons[kSamples]) {
    std::vector<Slice> all = loadChunk(db, kSamples, samples.front().time, series, Depth::Settings);
    std::erase_if(samples, [&](const Slice& it) { return std::ranges::binary_search(all, it.time, {}, &Slice::time); });
    if (samples.empty()) return;
    const bool storeAsGiven = all.empty() && samples.size() <= kMaxSlices;
    if (!storeAsGiven) {
      all.insert(all.end(), samples.begin(), samples.end());
      sortByTime(all);
      all.resize(std::min(all.size(), kMaxSlices));
    }
    saveChunk(db, kSamples, series, storeAsGiven ? samples : all);
  }
  storeSums(db, horizons, series, std::move(samples));
}

void storeSums(Database& db, const Horizons& horizons, int64_t series, std::vector<Slice> slices) {
  const Time first = slices.front().time, last = slices.back().time;
  for (size_t tier = kFiveMinutes; tier < kTiers.size(); ++tier) {
    const Duration step = kTiers.at(tier).step;
    slices = sumBySteps(slices, step);
    if (last < horizons.at(tier)) continue;
    std::vector<Slice> all = loadChunk(db, tier, first, series, Depth::Histograms);
    for (const Slice& slice : slices) {
      const auto at = std::ranges::lower_bound(all, slice.time, {}, &Slice::time);
      if (at != all.end() && at->time == slice.time) {
        *at = sumBySteps({*at, slice}, step).front();
      } else {
        all.insert(at, slice);
      }
    }
    saveChunk(db, tier, series, all);
  }
  db.run("UPDATE series SET first = min(first, ?), last = max(last, ?), touched = ? WHERE id = ?", first, last, now(),
         series);
}

void deleteChunksOf(Database& db, int64_t series, Time first, Time last) {
  for (size_t tier = 0; tier < kTiers.size(); ++tier) {
    const Duration window = kTiers.at(tier).window;
    for (Time time = floorTo(first, window); time <= last; time += window)
      db.run("DELETE FROM chunks WHERE key = ?", keyOf(tier, time, series));
  }
}

int64_t deleteExpiredChunks(Database& db, int64_t most) {
  const Horizons horizons = readHorizons(db);
  int64_t deleted = 0;
  for (size_t tier = 0; tier < kTiers.size(); ++tier) {
    deleted += db.run("DELETE FROM chunks WHERE key IN (SELECT key FROM chunks WHERE key >= ? AND key < ? LIMIT ?)",
                      keyOf(tier, Time(), 0), keyOf(tier, horizons.at(tier), 0), most - deleted);
  }
  return deleted;
}

std::optional<Time> oldestWindow(Database& db, size_t tier) {
  Rows row = db.query("SELECT key FROM chunks WHERE key BETWEEN ? AND ? ORDER BY key LIMIT 1", keyOf(tier, Time(), 0),
                      keyOf(tier, kEndOfTime, (int64_t{1} << kSeriesBits) - 1));
  if (!row.next()) return std::nullopt;
  return Time(kTiers.at(tier).window * (row.integer(0) >> kSeriesBits & ((1 << kWindowBits) - 1)));
}

}  // namespace allot::history
