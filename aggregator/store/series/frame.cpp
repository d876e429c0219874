#include "aggregator/store/series/frame.h"

#include <bit>

#include "aggregator/store/series/varint.h"
#include "aggregator/store/sqlite/database.h"

// A frame is a list of varints: the skew, and then the samples. Each sample is written as its difference from the one
// before it: the distance between their series' ids, a mask of the columns that differ, and those columns' values.
namespace allot::history {
namespace {

constexpr int kPageBits = 12;

/// A multiple of the page size becomes an odd number that counts pages. Any other value becomes even, and unknown is 0.
uint64_t pack(int64_t value) {
  return static_cast<uint64_t>(value % (1 << kPageBits) == 0 ? (value >> kPageBits) * 2 + 1 : (value + 1) * 2);
}
int64_t unpack(uint64_t number) {
  return static_cast<int64_t>((number & 1) != 0 ? number >> 1 << kPageBits : (number >> 1) - 1);
}

}  // namespace

FrameWriter::FrameWriter(Duration skew) { put(zigzag(skew.count())); }

void FrameWriter::put(uint64_t number) { putVarint(bytes_, number); }

void FrameWriter::add(int64_t series, const Slice& sample) {
  put(zigzag(series - series_));
  uint64_t changed = 0;
  for (size_t i = 0; i < kColumns; ++i) changed |= uint64_t{sample.values[i] != last_.values[i]} << i;
  put(changed);
  for (; changed != 0; changed &= changed - 1) put(pack(sample.values[std::countr_zero(changed)]));
  series_ = series;
  last_.values = sample.values;
}

FrameReader::FrameReader(Time time, std::string_view bytes) : bytes_(bytes), skew_(unzigzag(take())) {
  sample_.time = time;
}

uint64_t FrameReader::take() {
  if (const std::optional<uint64_t> number = takeVarint(bytes_)) return *number;
  throw Damaged("a stored report can't be decoded");
}

bool FrameReader::next() {
  if (bytes_.empty()) return false;
  // Amounts saturate, so a damaged frame can't overflow the sum.
  series_ = (Amount(series_) + Amount(unzigzag(take()))).value;
  for (uint64_t changed = take() & ((uint64_t{1} << kColumns) - 1); changed != 0; changed &= changed - 1)
    sample_.values[std::countr_zero(changed)] = std::clamp(unpack(take()), kUnknown, kLargestValue);
  return true;
}

}  // namespace allot::history
