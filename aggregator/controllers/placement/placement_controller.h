#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aggregator/controllers/placement/own_writes.h"
#include "aggregator/runtime/controller.h"
#include "aggregator/runtime/loop/work_queue.h"
#include "core/placement/enforcement.h"

namespace allot {

/// When the placement controller last had nothing left to release. The webhook stops gating pods when that is too long
/// ago, so that Allot fails open. Thread-safe.
class PlacementProgress {
 public:
  static constexpr Duration kMaxLag = 10s;

  void noteCaughtUp(runtime::SteadyTime now) { keepsUpUntil_ = now + kMaxLag; }
  void noteStopped() { keepsUpUntil_ = runtime::SteadyTime(); }
  /// Whether a pod that is gated now can expect to be released soon.
  bool keepsUp(runtime::SteadyTime now) const { return now < keepsUpUntil_.load(); }

 private:
  std::atomic<runtime::SteadyTime> keepsUpUntil_{};
};

/// Whether every kind that a pod's subset depends on is complete, apart from nodes and pods.
bool hasKindsForPlacement(const Snapshot& snapshot);

/// Releases gated pods into their subsets, and keeps their deletion costs in order.
///
/// All that it needs is in the cluster, in the pods' annotations, so a restart loses nothing.
class PlacementController : public runtime::Controller {
 public:
  struct Options {
    /// Whether it may delete a waiting pod, to have its replacement placed in another subset.
    bool replaceWaitingPods = false;
  };

  /// `progress` must outlive it.
  PlacementController(Options options, PlacementProgress& progress) : options_(options), progress_(progress) {}

  runtime::Reconciled reconcile(const Snapshot& watched, runtime::Instant now) override;
  runtime::Reconciled handleResults(const std::vector<runtime::Result>& results, runtime::Instant now) override;

 private:
  /// An action whose result is awaited.
  struct Sent {
    Pod pod;
    runtime::Verb verb;
  };
  struct ReplacementRound {
    runtime::SteadyTime began;
    Duration pause{};  ///< Until the workload's next round.
  };

  void add(runtime::Reconciled& work, const Pod& pod, runtime::Action action);
  runtime::Reconciled readUncertainPods(const std::vector<PodPtr>& pods, runtime::Instant now);
  PlacementActions decide(const Snapshot& snapshot, runtime::Instant now);
  void addPatches(runtime::Reconciled& work, const PlacementActions& planned, runtime::Instant now);
  void addReplacements(runtime::Reconciled& work, const PlacementActions& planned, runtime::Instant now);
  void reportNewHolds(runtime::Reconciled& work, const PlacementActions& planned, Time now);
  void forgetFailuresNotIn(const PlacementActions& planned);
  bool isBackingOff(const Pod& pod, runtime::Instant now) const;
  runtime::Reconciled handleReadResults(const std::vector<runtime::Result>& results, runtime::Instant now);
  runtime::Reconciled handlePatchResults(const std::vector<runtime::Result>& results, runtime::Instant now);
  runtime::Reconciled waitForChange(runtime::Instant now) const;
  void logOnce(const runtime::Result& failure);

  const Options options_;
  PlacementProgress& progress_;
  OwnWrites ownWrites_;
  std::vector<Sent> sent_;
  bool hasBacklog_ = false;
  /// By UID, pods that can't be written for a reason that would hit new pods too, such as missing rights.
  runtime::WorkQueue failed_{{.first = 250ms, .max = 5s}};
  /// By UID, pods that the API server refuses one by one, such as those that an admission rule protects.
  runtime::WorkQueue refused_{{.first = 30s, .max = 30s}};
  runtime::WorkQueue unreadable_{{.first = 250ms, .max = 5s}};
  ByName<std::string> holdMessages_;             ///< By UID, what each held pod was last told.
  ByName<runtime::SteadyTime> passedOverUntil_;  ///< By subset, those whose `provisionTimeout` has run out.
  ByName<ReplacementRound> replacementRounds_;   ///< By workload.
  std::optional<std::string> lastLoggedCause_;
};

}  // namespace allot
