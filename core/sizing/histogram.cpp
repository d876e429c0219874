#include "core/sizing/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace allot {

// A bucket's number is made like a floating-point number. The value keeps its highest `bits_ + 1` bits, and the number
// of lower bits that were dropped is the exponent.
int64_t Histogram::bucketOf(Amount value) const {
  const auto number = static_cast<uint64_t>(std::max<int64_t>(value.value, 0));
  const int64_t dropped = std::max(static_cast<int>(std::bit_width(number)) - bits_ - 1, 0);
  return (dropped << bits_) + static_cast<int64_t>(number >> dropped);
}

double Histogram::lowerEdge(int64_t bucket) const {
  const int64_t dropped = std::max<int64_t>((bucket >> bits_) - 1, 0);
  return std::ldexp(static_cast<double>(bucket - (dropped << bits_)), static_cast<int>(dropped));
}

void Histogram::addTo(int64_t bucket, int64_t count) {
  if (count == 0) return;
  if (counts_.empty()) first_ = bucket;
  if (bucket < first_) {
    counts_.insert(counts_.begin(), first_ - bucket, 0);
    first_ = bucket;
  }
  if (bucket - first_ >= std::ssize(counts_)) counts_.resize(bucket - first_ + 1);
  counts_[bucket - first_] += count;
}

void Histogram::add(const Histogram& other) {
  for (int64_t i = 0; i < std::ssize(other.counts_); ++i) addTo(other.first_ + i, other.counts_[i]);
}

int64_t Histogram::total() const { return std::accumulate(counts_.begin(), counts_.end(), int64_t{0}); }

std::optional<Amount> Histogram::quantile(double share) const {
  constexpr double kRoundingError = 1e-9;
  constexpr double kMaxAmount = 9e18;
  double remaining = share * static_cast<double>(total());
  for (int64_t i = 0; i < std::ssize(counts_); ++i) {
    remaining -= static_cast<double>(counts_[i]);
    if (remaining > kRoundingError) continue;
    const double middle = (lowerEdge(first_ + i) + lowerEdge(first_ + i + 1)) / 2;
    return Amount(static_cast<int64_t>(std::min(middle, kMaxAmount)));
  }
  return std::nullopt;
}

std::optional<Amount> Histogram::exactQuantile(double share, Amount peak) const {
  double remaining = share * static_cast<double>(total());
  for (int64_t i = 0; i < std::ssize(counts_); ++i) {
    const auto count = static_cast<double>(counts_[i]);
    if (count == 0 || remaining > count) {
      remaining -= count;
      continue;
    }
    const double high = std::min(lowerEdge(first_ + i + 1) - 1, static_cast<double>(peak.value));
    const double low = std::min(lowerEdge(first_ + i), high);
    return Amount(std::llround(low + (high - low) * remaining / count));
  }
  return std::nullopt;
}

std::optional<double> Histogram::shareAbove(Amount bound) const {
  if (counts_.empty()) return std::nullopt;
  double above = 0;
  for (int64_t i = 0; i < std::ssize(counts_); ++i) {
    // The bucket holds the whole numbers from `low` up to, but not including, `high`.
    const double low = lowerEdge(first_ + i);
    const double high = lowerEdge(first_ + i + 1);
    const double valuesAboveBound = high - static_cast<double>(bound.value) - 1;
    above += static_cast<double>(counts_[i]) * std::clamp(valuesAboveBound / (high - low), 0.0, 1.0);
  }
  return above / static_cast<double>(total());
}

}  // namespace allot
