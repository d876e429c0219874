#include "core/sizing/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace allot {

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
  double left = share * static_cast<double>(total());
  for (int64_t i = 0; i < std::ssize(counts_); ++i) {
    left -= static_cast<double>(counts_[i]);
    if (left > 1e-9) continue;
    return Amount(static_cast<int64_t>(std::min((lowerEdge(first_ + i) + lowerEdge(first_ + i + 1)) / 2, 9e18)));
  }
  return std::nullopt;
}

std::optional<double> Histogram::shareAbove(Amount bound) const {
  if (counts_.empty()) return std::nullopt;
  double above = 0;
  for (int64_t i = 0; i < std::ssize(counts_); ++i) {
    const double low = lowerEdge(first_ + i), high = lowerEdge(first_ + i + 1);
    const double part = (high - static_cast<double>(bound.value) - 1) / (high - low);
    above += static_cast<double>(counts_[i]) * std::clamp(part, 0.0, 1.0);
  }
  return above / static_cast<double>(total());
}

}  // namespace allot
