#pragma once

#include <functional>
#include <vector>

#include "aggregator/runtime/journal.h"
#include "aggregator/runtime/loop/clock.h"
#include "aggregator/runtime/result.h"
#include "core/model/snapshot.h"

namespace allot::runtime {

/// Has the executor apply one action, and waits for its result.
using Apply = std::function<Result(const Action&)>;

/// Actions of which each depends on the result of the one before, such as a read and then a write to the version that
/// was read. Sequences run concurrently, so each must touch only data of its own. It may throw an Error, which becomes
/// its result.
struct Sequence {
  std::string key;
  std::function<void(const Apply&)> run;
};

/// What a controller wants done next.
struct Reconciled {
  std::vector<Action> actions;  ///< They are independent of each other, and are sent concurrently.
  std::vector<Sequence> sequences;
  /// These two are recorded first, whatever becomes of the actions.
  JournalEntries records;
  std::vector<Event> events;
  /// When to reconcile again. It counts only where there are no actions or sequences.
  Duration requeueAfter{};
  /// Whether a change in the cluster ends that wait early.
  bool wakeOnChange = false;

  bool hasWork() const { return !actions.empty() || !sequences.empty(); }
};

/// Decides what to do, and leaves the doing to the executor. One thread calls all of its methods, and waits for the
/// actions in between, so its decisions are serial. It lives for one term of the leader, and keeps nothing that the
/// next leader would need.
class Controller {
 public:
  virtual ~Controller() = default;

  /// `snapshot` stays valid until the last `handleResults` that follows from this call has returned.
  virtual Reconciled reconcile(const Snapshot& snapshot, Instant now) = 0;
  /// Gets a result for each action and then for each sequence, in their order. It may ask for more.
  virtual Reconciled handleResults(const std::vector<Result>& /*results*/, Instant /*now*/) { return {}; }
  /// Last writes before an orderly shutdown. It is called again until it has no more work, or time is up.
  virtual Reconciled finish(Instant /*now*/) { return {}; }
};

}  // namespace allot::runtime
