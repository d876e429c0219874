#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/model/units.h"

namespace allot {

/// Counts how often values of each size were seen. Unlike percentiles, the histograms of two spans of time can be
/// added. Small values have a bucket each. Above those, each doubling is cut into 2^`bits` buckets of equal width.
class Histogram {
 public:
  /// A percentile is off by at most 6% for CPU, and 3% for memory.
  static constexpr int kCpuBits = 3, kMemoryBits = 4;
  static constexpr int64_t kBuckets = 1024;

  explicit Histogram(int bits) : bits_(bits) {}

  void add(Amount value) { addTo(bucketOf(value), 1); }
  void add(const Histogram& other);
  /// `bucket` is below `kBuckets`.
  void addTo(int64_t bucket, int64_t count);

  int64_t first() const { return first_; }
  /// The count of each bucket, from bucket `first` on.
  const std::vector<int64_t>& counts() const { return counts_; }
  int64_t total() const;
  /// The middle of the bucket below which `share` of the values lie. Empty where there are none.
  std::optional<Amount> quantile(double share) const;
  /// The same, but taking the values of a bucket as evenly spread, up to `peak`.
  std::optional<Amount> exactQuantile(double share, Amount peak) const;
  /// The share of the values that are greater than `bound`, taking those of a bucket as evenly spread.
  std::optional<double> shareAbove(Amount bound) const;

  bool operator==(const Histogram&) const = default;

 private:
  int64_t bucketOf(Amount value) const;
  double lowerEdge(int64_t bucket) const;

  int bits_;
  int64_t first_ = 0;
  std::vector<int64_t> counts_;
};

}  // namespace allot
