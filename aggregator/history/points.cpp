#include "aggregator/history/points.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "shared/base/error.h"

namespace allot::history {
namespace {

constexpr std::array<Duration, 9> kSteps{1s, 10s, 30s, 1min, 5min, 15min, 1h, 6h, 24h};
constexpr int64_t kUsualPoints = 4000, kUsualPointsOfSpecs = 300;

struct Series {
  int64_t id;
  std::string node;
};

std::string_view levelOf(const Question& q) {
  if (!q.cgroup.empty()) return "cgroup";
  if (!q.container.empty()) return "container";
  return q.ns.empty() && q.workload.empty() && q.pod.empty() ? "node" : "pod";
}

std::vector<Series> findSeries(Database& db, const Question& q) {
  std::vector<Series> found;
  // A workload is KIND/NAME in any case, or NAME.
  for (Rows rows =
           db.query("SELECT id, node FROM series WHERE level = ?1 AND ?2 IN ('', node) AND ?3 IN ('', namespace)"
                    " AND ?4 IN ('', pod) AND ?5 IN ('', container) AND ?6 IN ('', cgroup)"
                    " AND lower(?7) IN ('', lower(workload), substr(workload, instr(workload, '/') + 1))",
                    levelOf(q), q.node, q.ns, q.pod, q.container, q.cgroup, q.workload);
       rows.next();) {
    found.push_back({rows.integer(0), std::string(rows.text(1))});
  }
  return found;
}

/// One series in one step.
struct Mean {
  double covered = 0;
  std::array<std::optional<double>, 2> weighted;  ///< CPU and memory, times the time that they held for.
  std::array<std::optional<Amount>, 2> peak;
};

class Steps {
 public:
  Steps(Database& db, const Question& question, Duration step) : db_(db), q_(question), step_(step) {}

  std::map<Time, Mean> read(int64_t series) const {
    const bool coarse = step_ % kRollupStep == 0s;
    const Time from = floorTo(q_.from + kRollupStep - 1ms, kRollupStep), until = floorTo(q_.until, kRollupStep);
    std::map<Time, Mean> means;
    const auto take = [&](Rows rows) {
      while (rows.next()) {
        Mean& mean = means[floorTo(rows.time(0), step_)];
        const double covered = *rows.real(1);
        mean.covered += covered;
        for (int i = 0; i < 2; ++i) {
          if (const auto value = rows.real(2 + 2 * i))
            mean.weighted.at(i) = mean.weighted.at(i).value_or(0) + *value * covered;
          mean.peak.at(i) = std::max(mean.peak.at(i), unitOf<Amount>(rows.optional(3 + 2 * i)));
        }
      }
    };
    const auto samples = [&](Time first, Time end) {
      take(
          db_.query("SELECT time, covered, cpu, cpu_peak, memory, memory_peak FROM samples WHERE series = ? AND time "
                    ">= ? AND time < ?",
                    series, first, end));
    };
    if (!coarse || from >= until) {
      samples(q_.from, q_.until);
      return means;
    }
    // Rollups hold whole steps; the edges of the range come from the samples.
    samples(q_.from, from);
    take(
        db_.query("SELECT time, covered, cpu, cpu_peak, memory, memory_peak FROM rollups WHERE series = ? AND time >= "
                  "? AND time < ?",
                  series, from, until));
    samples(until, q_.until);
    return means;
  }

  /// In a sum of pods each counts for the part of the step that it ran, so a pod and its replacement add up to one.
  void addUse(const std::vector<Series>& all, bool isSum) {
    ByName<std::map<Time, Mean>> nodes;
    std::map<Time, std::array<std::optional<double>, 2>> used;
    for (const Series& series : all) {
      if (isSum && !nodes.contains(series.node)) {
        Rows node = db_.query("SELECT id FROM series WHERE node = ? AND level = 'node'", series.node);
        nodes[series.node] = node.next() ? read(node.integer(0)) : std::map<Time, Mean>();
      }
      for (const auto& [time, mean] : read(series.id)) {
        const Mean* node = isSum ? lookup(nodes[series.node], time) : nullptr;
        const double whole = std::max(mean.covered, node == nullptr ? 0 : node->covered);
        for (size_t i = 0; i < 2; ++i) {
          if (mean.weighted.at(i)) used[time].at(i) = used[time].at(i).value_or(0) + *mean.weighted.at(i) / whole;
          Figures& figures = points_[time][std::string(i == 0 ? kCpu : kMemory)];
          if (const auto sum = used[time].at(i)) figures.used = Amount(std::llround(std::min(*sum, 9e18)));
          addKnown(figures.peak, mean.peak.at(i));
        }
      }
    }
  }

  /// Each step shows the specs at its end.
  void addPromises(const std::vector<Series>& all, bool everyStep) {
    const Time end = std::min(q_.until, q_.present + 1ms);
    for (Time time = floorTo(q_.from, step_); everyStep && time < end; time += step_) points_.try_emplace(time);
    for (const Series& series : all) {
      for (Rows rows = db_.query("SELECT since, until, figures FROM promises WHERE series = ? AND since < ? AND (until "
                                 "IS NULL OR until > ?)",
                                 series.id, end, q_.from);
           rows.next();) {
        const Ledger promise = parsePromise(rows.text(2));
        const Time until = rows.optional(1) ? rows.time(1) : Time::max();
        for (auto point = points_.lower_bound(floorTo(rows.time(0), step_)); point != points_.end(); ++point) {
          if (std::min(point->first + step_, end) > until) break;
          addLedger(point->second, promise);
        }
      }
    }
  }

  std::vector<Point> take() {
    std::vector<Point> points;
    for (auto& [time, ledger] : points_) {
      if (ledger.empty()) continue;
      settleLimits(ledger);
      points.push_back({std::max(time, q_.from), std::move(ledger)});
    }
    return points;
  }

 private:
  Database& db_;
  const Question& q_;
  Duration step_;
  std::map<Time, Ledger> points_;
};

Duration usualStep(Duration span, Duration least, int64_t points) {
  const auto* step =
      std::ranges::find_if(kSteps, [&](Duration each) { return each >= least && span / each <= points; });
  return step != kSteps.end() ? *step : kSteps.back() * (span / kSteps.back() / points + 1);
}

/// The part of the range in which these series have samples.
std::optional<std::pair<Time, Time>> extent(Database& db, const std::vector<Series>& all, const Question& q) {
  std::optional<std::pair<Time, Time>> found;
  for (const Series& series : all) {
    Rows rows = db.query(
        "SELECT (SELECT min(time) FROM rollups WHERE series = ?1 AND time >= ?2 AND time < ?3),"
        " (SELECT max(time) FROM rollups WHERE series = ?1 AND time >= ?2 AND time < ?3)",
        series.id, floorTo(q.from, kRollupStep), q.until);
    if (!rows.next() || !rows.optional(0)) continue;
    const Time first = std::max(rows.time(0), q.from), last = std::min(rows.time(1) + kRollupStep, q.until);
    found = found ? std::pair(std::min(found->first, first), std::max(found->second, last)) : std::pair(first, last);
  }
  return found;
}

}  // namespace

Answer readPoints(Database& db, const Question& question) {
  const Duration span = question.until - question.from;
  if (question.step && span / *question.step > kMostPoints) {
    refuse("the range has {} steps of {}, and the limit is {}: take a longer step", span / *question.step,
           formatDuration(*question.step), kMostPoints);
  }
  const std::vector<Series> all = findSeries(db, question);
  const bool isSum = levelOf(question) != "node" && question.pod.empty() && question.cgroup.empty();
  const bool manyNodes = std::ranges::any_of(
      all, [&](const Series& series) { return series.node != all.front().node && !series.node.empty(); });
  const auto measured = extent(db, all, question);
  const bool old = measured && measured->first < question.present - kKeepSamples;

  Answer answer;
  const Duration least = old ? kRollupStep : manyNodes ? question.reportInterval : 0s;
  answer.step = question.step.value_or(measured ? usualStep(measured->second - measured->first, least, kUsualPoints)
                                                : usualStep(span, 0s, kUsualPointsOfSpecs));
  if (all.empty()) answer.warnings.emplace_back("nothing of that name has been recorded");
  if (old && answer.step % kRollupStep != 0s) {
    answer.warnings.push_back(fmt::format("use that is older than {} is kept only in steps of {}",
                                          formatDuration(kKeepSamples), formatDuration(kRollupStep)));
  }
  Steps steps(db, question, answer.step);
  steps.addUse(all, isSum);
  steps.addPromises(all, !measured && !all.empty());
  answer.points = steps.take();
  return answer;
}

}  // namespace allot::history
