#pragma once

#include <vector>

#include "aggregator/runtime/controller.h"
#include "aggregator/runtime/loop/work_queue.h"

namespace allot {

/// Leaves one Event on the pod of each OOM kill. Its queue is the database, which marks a kill once its Event exists,
/// so it writes its Events itself and doesn't hand them to the EventRecorder.
class KillEventController : public runtime::Controller {
 public:
  /// `journal` must outlive it. Kills from before `started` may have been announced by the last leader.
  KillEventController(runtime::Journal& journal, Time started) : journal_(journal), started_(started) {}

  runtime::Reconciled reconcile(const Snapshot& snapshot, runtime::Instant now) override;
  runtime::Reconciled handleResults(const std::vector<runtime::Result>& results, runtime::Instant now) override;

 private:
  std::vector<history::StoredKill> killsToTry(runtime::Instant now);

  runtime::Journal& journal_;
  const Time started_;
  std::vector<int64_t> sent_;  ///< The kills' sequence numbers.
  runtime::WorkQueue tried_{{.first = 500ms, .max = 30s}};
};

}  // namespace allot
