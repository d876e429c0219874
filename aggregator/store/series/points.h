#pragma once

#include "aggregator/store/series/series.h"
#include "aggregator/store/series/steps.h"
#include "core/model/notice.h"

namespace allot::history {

constexpr int64_t kMaxPoints = 11'000;

struct Question {
  /// The most specific of these decides the level; with none it is the cluster's total.
  std::string node, ns, workload, pod, container, cgroup;
  Time from, until;
  std::optional<Duration> step;
  /// The longest of the agents'. A sum over nodes needs a step that holds a report of each.
  Duration reportInterval{};
  Time present;

  Level level() const;
  /// Of many pods, each of which counts for the part of a step that it ran.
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
Answer readPoints(Database& db, const Question& question);

}  // namespace allot::history
