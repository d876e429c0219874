#pragma once

#include <string>
#include <string_view>

#include "core/history/slice.h"

namespace allot::history {

/// A frame holds the samples of one report, the node's own first. It is quick to write, not small: it is kept only
/// until its hour is sealed.
class FrameWriter {
 public:
  /// `skew` is what must be added to the agent's clock to get ours.
  explicit FrameWriter(Duration skew);
  void add(int64_t series, const Slice& sample);
  const std::string& bytes() const { return bytes_; }

 private:
  void put(uint64_t number);

  std::string bytes_;
  int64_t series_ = 0;
  Slice last_;
};

/// Throws where the frame is damaged.
class FrameReader {
 public:
  FrameReader(Time time, std::string_view bytes);
  bool next();
  Duration skew() const { return skew_; }
  int64_t series() const { return series_; }
  const Slice& sample() const { return sample_; }

 private:
  uint64_t take();

  std::string_view bytes_;
  Duration skew_{};
  int64_t series_ = 0;
  Slice sample_;
};

}  // namespace allot::history
