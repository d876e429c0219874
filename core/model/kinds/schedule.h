#pragma once

#include <vector>

#include "core/model/kinds/cron.h"
#include "core/model/pod.h"

namespace allot {

constexpr std::string_view kHpaKind = "HorizontalPodAutoscaler";

struct TargetRef {
  std::string apiVersion, kind, name;
};

struct Job {
  std::string name;
  Cron cron;
  int64_t targetSize = 0;
  bool runOnce = false;
  std::optional<Duration> holdFor;
};

struct Bounds {
  int64_t min = 1, max = 1;
  bool operator==(const Bounds&) const = default;
};

/// For `keepHeadroom`: an HPA's bounds as its owner had them, and as we left them.
struct Headroom {
  Bounds own, set;
};

/// How far a schedule has been acted on. It is kept in the object's status.
struct ScheduleProgress {
  struct OfJob {
    std::string schedule;  ///< With its zone. Once that differs the job is a new one.
    Time since;            ///< Firings up to this time have been dealt with.
    std::optional<Time> last;
    std::string result, message;  ///< Succeed, Failed or Skipped
    bool done = false;
    std::optional<Time> heldUntil;
  };
  ByName<OfJob> jobs;
  std::optional<Headroom> headroom;
  /// What the last firing set: a workload's replicas, or an HPA's minimum.
  std::optional<int64_t> applied;
};

/// A CronHorizontalPodAutoscaler.
struct Schedule : Object {
  static constexpr std::string_view kKind = "CronHorizontalPodAutoscaler";

  TargetRef target;
  std::vector<Job> jobs;
  std::vector<Cron> excluded;
  std::string zone;  ///< Empty for the default.
  bool suspend = false, keepHeadroom = false;
  std::optional<Duration> deadline;
  std::optional<Time> edited;  ///< When its spec was last written.
  ScheduleProgress progress;
};

using SchedulePtr = std::shared_ptr<const Schedule>;

struct Hpa : Object {
  static constexpr std::string_view kKind = kHpaKind;

  TargetRef target;
  Bounds bounds;
  std::string manager;                     ///< The field manager of `minReplicas`.
  std::vector<std::string> utilizationOf;  ///< The resources whose use it measures against their requests.
};

}  // namespace allot
