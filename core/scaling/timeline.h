#pragma once

#include <optional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "core/scaling/firing.h"

namespace allot {

/// Plays schedules forward from today's objects, carrying each target's state from one firing to the next.
class Timeline {
 public:
  /// Begins with the firings at `from`. Where `ns` or `name` is given, only the schedules that have it are shown. Other
  /// schedules of the same targets still take effect. `snapshot` must outlive the timeline.
  Timeline(const Snapshot& snapshot, const Zone& zone, Time from, const std::string& ns = {},
           const std::string& name = {});

  /// All firings, skipped ones too, of the next second that has any. Empty where that second is `until` or later.
  std::vector<Firing> next(Time until);
  /// Warnings about the schedules that are shown, and about their firings so far.
  Notices notices() const;

 private:
  /// What some schedules scale, as the firings so far have left it.
  struct Target {
    std::optional<int64_t>* replicas = nullptr;  ///< A workload and the HPA that scales it share this.
    std::optional<Bounds> hpa;
    bool hpaIsMissing = false;
    bool shown = false;  ///< Whether any of its schedules is.
    std::optional<Headroom> headroom;
    std::vector<Hold> holds;
  };
  struct ScheduledJob {
    const Schedule* schedule;
    const Job* job;
    Zone zone;
    Target* target;
    bool shown;
  };
  /// A job's next time, and its index in `jobs_`.
  using QueueEntry = std::pair<Time, size_t>;

  Target& findOrAddTarget(const ScaleTargets& targets, const Schedule& schedule);
  void addJobs(const Schedule& schedule, const Zone& zone, Target& target, bool shown);
  void warnAboutTarget(const ScaleTargets& targets, const Schedule& schedule, const Target& target);
  void warnIfAdjusted(const Firing& firing);
  void warn(NoticeCode code, const Schedule& schedule, const std::string& text);
  void enqueue(size_t job, Time after);
  /// Plays all jobs that are queued for `time`, and returns the firings that are shown.
  std::vector<Firing> playSecond(Time time);
  /// Applies the winner among the firings of one second to their target.
  static void apply(std::span<Firing*> firings, Target& target);

  Time from_;
  std::vector<ScheduledJob> jobs_;
  ByName<Target> targets_;
  ByName<std::optional<int64_t>> replicasByWorkload_;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> queue_;
  ByName<Notice> notices_;  ///< By text, so that each is given once.
  Gaps gaps_;
};

}  // namespace allot
