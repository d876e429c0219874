#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/history/series_reader.h"
#include "core/history/steps.h"
#include "core/model/notice.h"

namespace allot::history {

constexpr int64_t kMaxPoints = 11'000;

/// Asks for the use and the allocation of something over time.
struct Question {
  /// The most specific of these decides the level. With none, the question is about the whole cluster.
  std::string node, ns, workload, pod, container, cgroup;
  Time from, until;
  std::optional<Duration> step;
  /// The longest interval of any agent. A sum over nodes needs a step that holds a report of each.
  Duration reportInterval{};
  Time present;
  bool everyStep = false;  ///< Also those that have requests, but no measured use.

  Level level() const;
  /// Whether it is about many pods, each of which counts for the part of a step in which it ran.
  bool sumsPods() const { return level() != Level::Node && pod.empty() && cgroup.empty(); }
};

struct Answer {
  Duration step{};
  std::vector<Point> points;  ///< A step about which nothing is known has none.
  Notices warnings;
  bool named = false;  ///< Something of that name has been recorded.
};

/// The shortest round step, of `least` or more, that cuts `span` into no more than `points`.
Duration usualStep(Duration span, Duration least, int64_t points);

/// Throws where the range has more than `kMaxPoints` steps.
void checkSteps(const Question& question);
Answer readPoints(const SeriesReader& reader, Question question);

}  // namespace allot::history
