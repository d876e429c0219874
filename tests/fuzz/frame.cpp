// The input is a frame that may be damaged. Whatever can be read from it must survive being written again.
#include "aggregator/store/series/frame.h"

#include "tests/fuzz/target.h"

namespace allot::fuzz {
namespace {

using Samples = std::vector<std::pair<int64_t, history::Slice>>;

/// Series are rows of a table, so far larger ones only come from damage, and are never written.
constexpr int64_t kMaxSeries = int64_t{1} << 60;

Samples samplesOf(history::FrameReader reader) {
  Samples samples;
  while (reader.next()) samples.emplace_back(reader.series(), reader.sample());
  return samples;
}

}  // namespace

void run(std::string_view input) {
  Duration skew;
  Samples samples;
  try {
    const history::FrameReader reader({}, input);
    skew = reader.skew();
    samples = samplesOf(reader);
  } catch (const Error&) {
    return;
  }
  history::FrameWriter writer(skew);
  for (const auto& [series, sample] : samples) {
    if (series < 0 || series > kMaxSeries) return;
    writer.add(series, sample);
  }
  const history::FrameReader again({}, writer.bytes());
  require(again.skew() == skew && samplesOf(again) == samples, "writing loses nothing");
}

}  // namespace allot::fuzz
