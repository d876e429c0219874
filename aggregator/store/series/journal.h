#pragma once

#include "aggregator/store/series/frame.h"
#include "aggregator/store/series/tiers.h"
#include "core/history/series_reader.h"

// A report is durable once its frame is in the journal. When its hour is over, it is sealed into the tiers' chunks.
namespace allot::history {

/// Returns false where the node has a frame at that time already.
bool appendFrame(Database& db, int64_t node, Time time, const FrameWriter& frame);

/// Calls `visit` for each of the node's frames in [from, until), in order.
void readFrames(Database& db, int64_t node, Time from, Time until, const std::function<void(FrameReader&)>& visit);
/// The times of its first and last frame in [from, until).
std::optional<Extent> extentOfFrames(Database& db, int64_t node, Time from, Time until);

struct NodeHour {
  int64_t node = 0;
  Time begins;
};
/// The hours with frames that are over at `present`, or that only a wrong clock can have reached. Oldest first.
std::vector<NodeHour> hoursToSeal(Database& db, Time present);
/// The size of those hours' frames.
Bytes bytesToSeal(Database& db, Time present);
void seal(Database& db, const NodeHour& hour);

}  // namespace allot::history
