#pragma once

#include <vector>

#include "aggregator/history/series.h"

namespace allot::history {

constexpr int64_t kMostPoints = 11'000;

struct Question {
  /// The most specific of these decides the level; with none it is the cluster's total.
  std::string node, ns, workload, pod, container, cgroup;
  Time from, until;
  std::optional<Duration> step;
  Duration
      reportInterval{};  ///< The longest of the agents'. A sum over nodes needs a step that holds a report of each.
  Time present;
};

struct Point {
  Time time;  ///< Where its step begins.
  Ledger resources;
};

struct Answer {
  Duration step{};
  std::vector<Point> points;  ///< A step about which nothing is known has none.
  std::vector<std::string> warnings;
};

/// Throws where the range has more than `kMostPoints` steps.
Answer readPoints(Database& db, const Question& question);

}  // namespace allot::history
