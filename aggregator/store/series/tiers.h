#pragma once

#include "aggregator/store/series/chunk.h"
#include "aggregator/store/sqlite/database.h"
#include "core/history/series.h"

namespace allot::history {

/// Every sample goes into each tier. A chunk holds one series for one window.
struct Tier {
  Duration step, window;
};
constexpr std::array<Tier, 4> kTiers{{{1ms, 1h}, {5min, 12h}, {1h, 48h}, {24h, 24h * 16}}};
constexpr size_t kSamples = 0, kFiveMinutes = 1, kHours = 2;
constexpr Duration kSealEvery = kTiers[kSamples].window;
constexpr Duration kKeepSamples = 48h;

/// For each tier, the time before which it has been deleted. That of `kHours` applies to all the records too.
using Horizons = std::array<Time, kTiers.size()>;
Horizons readHorizons(Database& db);
/// A horizon never goes back.
void raiseHorizon(Database& db, size_t tier, Time time);

/// Of the window that holds `time`. Empty where there is no such chunk.
std::vector<Slice> loadChunk(Database& db, size_t tier, Time time, int64_t series, Depth depth);

/// Adds `samples`, which lie in one hour and in order, to each tier. A sample is skipped if the series already has one
/// at that time.
void storeSamples(Database& db, const Horizons& horizons, int64_t series, std::vector<Slice> samples);
/// Adds `slices`, which lie in one hour and in order, to the tiers that hold sums.
void storeSums(Database& db, const Horizons& horizons, int64_t series, std::vector<Slice> slices);

/// Deletes the chunks, in every tier, of a series whose samples lie from `first` to `last`.
void deleteChunksOf(Database& db, int64_t series, Time first, Time last);
/// Deletes up to `most` chunks that lie wholly before their horizon. Returns how many.
int64_t deleteExpiredChunks(Database& db, int64_t most);
/// Where the tier's oldest chunk begins.
std::optional<Time> oldestWindow(Database& db, size_t tier);

}  // namespace allot::history
