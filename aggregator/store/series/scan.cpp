#include "aggregator/store/series/scan.h"

#include <unordered_map>

#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/packed_series.h"
#include "shared/base/cancellation.h"

namespace allot::history {

Resolution resolutionOf(const Horizons& horizons, Time time) {
  if (time >= horizons[kSamples]) return {kTiers[kSamples].step, kEndOfTime};
  if (time >= horizons[kFiveMinutes]) return {kTiers[kFiveMinutes].step, horizons[kSamples]};
  return {kTiers[kHours].step, horizons[kFiveMinutes]};
}

Scan::Scan(Database& db, const Horizons& horizons, const ScanRange& range)
    : db_(db),
      depth_(range.depth),
      horizons_(horizons),
      from_(std::max(storable(range.from), horizons_[kHours])),
      until_(storable(range.until)) {
  size_t tier = kTiers.size() - 1;
  while (range.step % kTiers.at(tier).step != 0s) --tier;
  plan(tier, from_, until_);
}

/// Takes the whole steps of the range from `tier`, and what is left at each end from finer tiers.
void Scan::plan(size_t tier, Time from, Time until) {
  if (from >= until) return;
  if (const Time horizon = horizons_.at(tier); from < horizon) {
    planFromCoarserTiers(tier, from, std::min(horizon, until));
    plan(tier, horizon, until);
    return;
  }
  const Duration step = kTiers.at(tier).step;
  const Time first = floorTo(from + step - 1ms, step);
  const Time end = floorTo(until, step);
  if (first >= end) return plan(tier - 1, from, until);
  if (from < first) plan(tier - 1, from, first);
  pieces_.push_back({tier, first, end});
  if (end < until) plan(tier - 1, end, until);
}

/// A coarser slice counts at the time when it begins.
void Scan::planFromCoarserTiers(size_t tier, Time from, Time until) {
  const Time fiveMinutesFrom = tier == kSamples ? std::clamp(horizons_[kFiveMinutes], from, until) : until;
  if (from < fiveMinutesFrom) pieces_.push_back({kHours, from, fiveMinutesFrom});
  if (fiveMinutesFrom < until) pieces_.push_back({kFiveMinutes, fiveMinutesFrom, until});
}

void Scan::readChunks(const Series& series, std::vector<Slice>& slices) const {
  for (const Piece& piece : pieces_) {
    const Tier& tier = kTiers.at(piece.tier);
    const Time from = std::max(piece.from, floorTo(series.first, tier.step)),
               until = std::min(piece.until, series.last + 1ms);
    if (from >= until) continue;
    const auto addThoseInPiece = [&](std::vector<Slice> read) {
      for (Slice& slice : read) {
        if (slice.time >= piece.from && slice.time < piece.until) slices.push_back(std::move(slice));
      }
    };
    if (!series.packed.empty()) addThoseInPiece(packedSlicesOf(series, piece.tier, depth_));
    if (series.id == 0) continue;
    for (Time window = floorTo(from, tier.window); window < until; window += tier.window)
      addThoseInPiece(loadChunk(db_, piece.tier, window, series.id, depth_));
  }
}

void Scan::readNode(std::span<const Series> all, const SeriesReader::VisitSlices& visit) const {
  std::unordered_map<int64_t, std::vector<Slice>> unsealed;
  for (const Series& series : all) {
    if (series.id != 0) unsealed[series.id];
  }
  const auto readFrame = [&](FrameReader& frame) {
    for (size_t left = unsealed.size(); left > 0 && frame.next();) {
      if (auto* slices = lookup(unsealed, frame.series())) {
        slices->push_back(frame.sample());
        --left;
      }
    }
  };
  if (!unsealed.empty()) readFrames(db_, all.front().nodeId, from_, until_, readFrame);
  std::vector<Slice> slices;
  for (const Series& series : all) {
    throwIfCancelled();
    slices.clear();
    readChunks(series, slices);
    const std::vector<Slice> more = std::move(unsealed[series.id]);
    slices.insert(slices.end(), more.begin(), more.end());
    sortByTime(slices);
    if (!slices.empty()) visit(series, slices);
  }
}

void Scan::read(std::span<const Series> all, const SeriesReader::VisitSlices& visit) const {
  while (!all.empty()) {
    const auto end = std::ranges::find_if(all, [&](const Series& it) { return it.nodeId != all.front().nodeId; });
    readNode({all.begin(), end}, visit);
    all = {end, all.end()};
  }
}

}  // namespace allot::history
