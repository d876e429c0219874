#include "aggregator/store/series/chunk.h"

#include "aggregator/store/series/range_coder.h"
#include "aggregator/store/sqlite/database.h"

namespace allot::history {
namespace {

/// Version 1 had no `BusyMarks`, and no base for `full` pressure.
constexpr uint8_t kVersion = 2;
constexpr size_t kHeaderSize = 2;
constexpr size_t kColumnsOfUse = 5, kMaxWithHistograms = 1000;
constexpr int64_t kLargestCount = int64_t{1} << 40;
using Numbers = std::vector<int64_t>;
/// For each slice, 1 if it used some CPU. What a cgroup's other figures do depends much on that.
using BusyMarks = std::vector<uint8_t>;

/// What the next number is taken to be. A base is a column that was coded before: a peak's is its mean.
enum class Guess : uint8_t { Constant, Last, Average, Slope, Base, BaseAndGap, BaseOrLast, Zero };
constexpr size_t kGuesses = 8;

[[noreturn]] void damaged() { throw Damaged("a chunk can't be decoded"); }

class Predictor {
 public:
  Predictor(int64_t first, int64_t base) : last_(first), average_(first * 8), gap_(first - base) {}

  int64_t next(Guess guess, int64_t base) const {
    switch (guess) {
      case Guess::Average:
        return (average_ + 4) >> 3;
      case Guess::Slope:
        return last_ + slope_;
      case Guess::Base:
        return base;
      case Guess::BaseAndGap:
        return base + gap_;
      case Guess::BaseOrLast:
        return std::max(base, last_);
      case Guess::Zero:
        return 1;
      default:
        return last_;
    }
  }
  void learn(int64_t number, int64_t base) {
    slope_ = number - last_;
    last_ = number;
    average_ += (number * 8 - average_) >> 2;
    gap_ = number - base;
  }

 private:
  int64_t last_, average_, gap_, slope_ = 0;
};

/// The guess that misses by the fewest bits, judged on a part of the numbers.
Guess bestGuess(const Numbers& numbers, const Numbers& bases) {
  if (std::ranges::count(numbers, numbers[0]) == std::ssize(numbers)) return Guess::Constant;
  std::array<size_t, kGuesses> costs{SIZE_MAX};
  Predictor predictor(numbers[0], bases[0]);
  const size_t every = numbers.size() > 100 ? 3 : 1;
  size_t nextJudged = 1;
  for (size_t i = 1; i < numbers.size(); predictor.learn(numbers[i], bases[i]), ++i) {
    if (i != nextJudged) continue;
    nextJudged += every;
#pragma GCC unroll 8
    for (size_t guess = 1; guess < kGuesses; ++guess) {
      const int64_t miss = numbers[i] - predictor.next(static_cast<Guess>(guess), bases[i]);
      costs[guess] += miss == 0 ? 0 : 2 + std::bit_width(static_cast<uint64_t>(std::abs(miss)));
    }
  }
  return static_cast<Guess>(std::ranges::min_element(costs) - costs.begin());
}

/// `values` and `bases` are `kUnknown` or more. Low bits that are 0 in all values are left out. Busy slices and
/// others learn their own odds.
template <class Coder>
void codeColumn(Coder& coder, Numbers& values, Numbers bases, const BusyMarks& busy) {
  uint64_t bits = uint64_t{1} << 31;
  if constexpr (!Coder::kDecodes) {
    for (const int64_t value : values) bits |= static_cast<uint64_t>(std::max<int64_t>(value, 0));
  }
  const auto shift = static_cast<int>(coder.plain(5, std::countr_zero(bits)));
  // An unknown value becomes 0, and any other one more than it is.
  const auto pack = [shift](int64_t& value) { value = (value >> shift) + 1; };
  std::ranges::for_each(values, pack);
  std::ranges::for_each(bases, pack);

  const auto guess =
      static_cast<Guess>(coder.plain(3, Coder::kDecodes ? 0 : static_cast<uint32_t>(bestGuess(values, bases))));
  const int64_t largest = (kLargestValue >> shift) + 1;
  values[0] = codeNumber(coder, values[0]);
  if (values[0] > largest) damaged();
  Predictor predictor(values[0], bases[0]);
  std::array<Residuals, 2> residuals;
  if (guess == Guess::Constant) std::ranges::fill(values, values[0]);
  for (size_t i = 1; guess != Guess::Constant && i < values.size(); ++i) {
    const int64_t expected = predictor.next(guess, bases[i]);
    values[i] = expected + residuals[busy[i]].code(coder, values[i] - expected);
    if (values[i] < 0 || values[i] > largest) damaged();
    predictor.learn(values[i], bases[i]);
  }
  for (int64_t& value : values) value = value == 0 ? kUnknown : (value - 1) << shift;
}

/// Times go as the first, in seconds and their rest, and then as the gaps between them.
template <class Coder, class Slices>
void codeTimes(Coder& coder, Slices& slices) {
  const int64_t given = slices[0].time.time_since_epoch().count();
  const auto seconds = static_cast<int64_t>(codeBits(coder, 33, given / 1000));
  Time time(Duration(seconds * 1000 + codeNumber(coder, given % 1000) % 1000));
  Numbers gaps(slices.size() - 1);
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = (slices[i + 1].time - slices[i].time).count();
  if (!gaps.empty()) codeColumn(coder, gaps, Numbers(gaps.size()), BusyMarks(gaps.size()));
  if constexpr (Coder::kDecodes) {
    slices[0].time = time;
    for (size_t i = 0; i < gaps.size(); ++i) {
      if (gaps[i] < 0 || gaps[i] > kLargestCount) damaged();
      slices[i + 1].time = time += Duration(gaps[i]);
    }
  }
}

/// A peak is at least its mean, and `full` pressure is often all of `some`.
int64_t baseOf(const Slice& slice, Column column, uint8_t version) {
  if (column == Column::CpuPeak) return slice[Column::Cpu] / kCpuParts;
  if (column == Column::MemoryPeak) return slice[Column::Memory];
  if (version == 1 || column < Column::CpuFull || column > Column::IoFull) return 0;
  constexpr size_t kFromSomeToFull = 3;
  return slice.values[static_cast<size_t>(column) - kFromSomeToFull];
}

/// A histogram goes as its total, its extent, and the counts but the last, which follows from the total.
template <class Coder, class Slices, class Member>
void codeHistograms(Coder& coder, Slices& slices, Member member) {
  Residuals totals, firsts, widths;
  std::array<Residuals, 3> counts;
  int64_t total = 0, first = 0, width = 1;
  for (auto& slice : slices) {
    auto& histogram = slice.*member;
    total += totals.code(coder, histogram.total() - total);
    if (total < 0 || total > kLargestCount) damaged();
    if (total == 0) continue;
    first += firsts.code(coder, histogram.first() - first);
    width += widths.code(coder, std::ssize(histogram.counts()) - width);
    if (first < 0 || width < 1 || width > Histogram::kBuckets || first > Histogram::kBuckets - width) damaged();
    for (int64_t i = 0, left = total, count = 0; i < width; ++i, left -= count) {
      const int64_t given = Coder::kDecodes ? 0 : histogram.counts()[i];
      // The first count, a count after a zero, and any other each learn their own odds.
      const size_t context = i == 0 ? 0 : count == 0 ? 1 : 2;
      count = i + 1 == width ? left : counts[context].code(coder, given);
      if (count < 0 || count > left) damaged();
      if constexpr (Coder::kDecodes) histogram.addTo(first + i, count);
    }
  }
}

/// Each column goes as a bit that says whether any slice has it, and then its values.
template <class Coder, class Slices>
void codeColumns(Coder& coder, Slices& slices, size_t columns, uint8_t version) {
  Numbers values(slices.size()), bases(slices.size());
  BusyMarks busy(slices.size());
  for (size_t column = 0; column < columns; ++column) {
    const auto known = [column](const Slice& slice) { return slice.values[column] >= 0; };
    if (coder.plain(1, !Coder::kDecodes && std::ranges::any_of(slices, known) ? 1 : 0) == 0) continue;
    for (size_t i = 0; i < slices.size(); ++i) {
      values[i] = Coder::kDecodes ? kUnknown : slices[i].values[column];
      bases[i] = baseOf(slices[i], static_cast<Column>(column), version);
    }
    codeColumn(coder, values, bases, busy);
    if constexpr (Coder::kDecodes) {
      if (column >= kColumns) continue;
      for (size_t i = 0; i < slices.size(); ++i) slices[i].values[column] = values[i];
    }
    if (version == 1 || static_cast<Column>(column) != Column::Cpu) continue;
    for (size_t i = 0; i < slices.size(); ++i) busy[i] = values[i] > 0 ? 1 : 0;
  }
}

template <class Coder, class Slices>
void codeChunk(Coder& coder, Slices& slices, size_t columns, Depth depth, uint8_t version) {
  codeTimes(coder, slices);
  codeColumns(coder, slices, depth == Depth::Use ? std::min(columns, kColumnsOfUse) : columns, version);
  if (depth != Depth::Histograms) return;
  for (const auto member : {&Slice::cpus, &Slice::memories}) {
    const auto counted = [member](const Slice& slice) { return !(slice.*member).counts().empty(); };
    if (coder.plain(1, !Coder::kDecodes && std::ranges::any_of(slices, counted) ? 1 : 0) == 0) continue;
    if (slices.size() > kMaxWithHistograms) damaged();
    codeHistograms(coder, slices, member);
  }
}

}  // namespace

std::string encodeChunk(const std::vector<Slice>& slices, size_t columns) {
  columns = std::min(columns, kColumns);
  RangeEncoder coder;
  codeNumber(coder, std::ssize(slices));
  codeChunk(coder, slices, columns, Depth::Histograms, kVersion);
  return std::string{static_cast<char>(kVersion), static_cast<char>(columns)} + coder.finish();
}

std::vector<Slice> decodeChunk(std::string_view bytes, Depth depth) {
  if (bytes.size() < kHeaderSize) damaged();
  const auto version = static_cast<uint8_t>(bytes[0]);
  const auto columns = static_cast<uint8_t>(bytes[1]);
  if (version < 1 || version > kVersion) throw Damaged(fmt::format("a chunk has the unknown version {}", version));
  RangeDecoder coder(bytes.substr(kHeaderSize));
  const auto count = static_cast<size_t>(codeNumber(coder, 0));
  if (count == 0 || count > kMaxSlices) damaged();
  std::vector<Slice> slices(count);
  codeChunk(coder, slices, columns, depth, version);
  return slices;
}

}  // namespace allot::history
