#pragma once

#include <string>
#include <string_view>

#include "core/history/slice.h"

// A chunk begins with two bytes: the version of its coding, and how many columns it has, counted in the order of
// `Column`. So a column can be appended without touching what is stored. docs/format.md describes the rest.
namespace allot::history {

/// An hour of the shortest interval that an agent has.
constexpr size_t kMaxSlices = 36'000;

/// Packs 1 to `kMaxSlices` slices of one series, in order of time, and loses nothing. Each column is coded by itself,
/// as its distance from whichever guess suits it best. Only the first `columns` are kept.
std::string encodeChunk(const std::vector<Slice>& slices, size_t columns = kColumns);

/// Columns that the chunk lacks are unknown, and those that this release doesn't know are skipped. Throws where the
/// chunk is plainly damaged, or of an unknown version.
std::vector<Slice> decodeChunk(std::string_view bytes, Depth depth = Depth::Histograms);

}  // namespace allot::history
