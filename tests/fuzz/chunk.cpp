// The input is taken twice: as a chunk that may be damaged, and as the numbers of slices to pack.
#include "aggregator/store/series/chunk.h"

#include "tests/fuzz/target.h"

namespace allot::fuzz {
namespace {

using namespace history;

std::optional<std::vector<Slice>> unlessDamaged(std::string_view bytes, Depth depth) {
  try {
    return decodeChunk(bytes, depth);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void decode(std::string_view bytes) {
  const auto slices = unlessDamaged(bytes, Depth::Histograms);
  if (!slices) return;
  const auto shallow = unlessDamaged(bytes, Depth::Use);
  require(shallow && shallow->size() == slices->size() && shallow->back()[Column::Cpu] == slices->back()[Column::Cpu],
          "less depth gives the same use");
  require(std::ranges::is_sorted(*slices, {}, &Slice::time), "slices are in order of time");
  for (const Slice& slice : *slices) {
    const auto [least, most] = std::ranges::minmax(slice.values);
    require(least >= kUnknown && most <= kLargestValue, "values are within their range");
  }
}

/// Each four bytes begin a slice, change one of its columns, or add to a histogram.
void pack(std::string_view steps) {
  std::vector<Slice> slices(1);
  for (; steps.size() >= 4; steps.remove_prefix(4)) {
    const auto byte = [&](size_t i) { return static_cast<uint8_t>(steps[i]); };
    const int64_t small = byte(1) << 8 | byte(2), large = small << (byte(3) % 42);
    const size_t what = byte(0) % (kColumns + 10);
    if (what < kColumns) {
      slices.back().set(static_cast<Column>(what), byte(3) == UINT8_MAX ? std::nullopt : std::optional(large));
    } else if (what < kColumns + 2) {
      (what == kColumns ? slices.back().cpus : slices.back().memories).addTo(small % Histogram::kBuckets, byte(3) + 1);
    } else {
      slices.push_back(slices.back());
      slices.back().time += Duration(small << (byte(3) % 12));
    }
  }
  require(decodeChunk(encodeChunk(slices)) == slices, "packing loses nothing");
}

}  // namespace

void run(std::string_view input) {
  decode(input);
  pack(input);
}

}  // namespace allot::fuzz
