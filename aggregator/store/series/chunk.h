#pragma once

#include <string>
#include <string_view>

#include "aggregator/store/series/slice.h"

namespace allot::history {

/// An hour of the shortest interval that an agent has.
constexpr size_t kMaxSlices = 36'000;

/// How much of a chunk is wanted. Each includes those before it, and costs more to decode.
enum class Depth { Use, Settings, Histograms };

/// Packs 1 to `kMaxSlices` slices of one series, in order of time, and loses nothing. Each column is coded by itself,
/// as its distance from whichever guess suits it best.
std::string encodeChunk(const std::vector<Slice>& slices);

/// Throws where it is plainly damaged.
std::vector<Slice> decodeChunk(std::string_view bytes, Depth depth = Depth::Histograms);

}  // namespace allot::history
