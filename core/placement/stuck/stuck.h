#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/snapshot.h"
#include "core/placement/why/explanation.h"

namespace allot {

struct StuckQuestion {
  std::string ns;        ///< Empty for all.
  std::string workload;  ///< KIND/NAME or NAME. Empty for all.
  /// The message of the last FailedCreate Event of each workload, by KIND/NAMESPACE/NAME.
  ByName<std::string> failedCreates;
  bool limited = false;  ///< The report is for a caller with rights only in `ns`.
};

/// The pods of one workload that have one cause.
struct StuckPods {
  std::string ns;
  Owner workload;
  int64_t count = 0;
  std::vector<std::string> names;  ///< Of those that exist.
  Explanation explanation;         ///< Of the first. Only the largest workloads of a cause have a `change`.
};

struct StuckGroup {
  Reason cause;
  Verdict verdict = Verdict::No;  ///< It is never yes.
  int64_t count = 0;
  std::vector<StuckPods> workloads;  ///< Most pods first.
};

/// How far a workload's current template has got.
struct RolloutProgress {
  int64_t replicas = 0;
  int64_t updated = 0;
  bool stuck = false;
};

struct StuckReport {
  std::vector<StuckGroup> groups;  ///< Most pods first.
  bool foundWorkload = false;
  std::optional<RolloutProgress> rollout;  ///< Of the workload that was asked about, while it rolls out.
  Notices notes;
  Gaps gaps;

  Verdict verdict() const;
};

/// The pods that are Pending, that can't start or that were never created, and the rollouts that have stopped. Pending
/// pods take the room that there is in the scheduler's order, so those that fit only one at a time are stuck too.
StuckReport findStuck(const Snapshot& snapshot, const StuckQuestion& question);

}  // namespace allot
