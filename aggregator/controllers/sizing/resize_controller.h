#pragma once

#include "aggregator/runtime/controller.h"
#include "aggregator/runtime/loop/work_queue.h"
#include "core/sizing/live/resizer.h"

namespace allot::sizing {

/// Resizes running pods toward the targets in their policies' status, undoes what harms them, and prevents kills.
class ResizeController : public runtime::Controller {
 public:
  explicit ResizeController(ReadKills readKills) : readKills_(std::move(readKills)) {}

  runtime::Reconciled reconcile(const Snapshot& snapshot, runtime::Instant now) override;
  runtime::Reconciled handleResults(const std::vector<runtime::Result>& results, runtime::Instant now) override;

 private:
  struct Sent {
    ObjectRef object;
    std::string version;  ///< Of a pod, before the write.
  };

  /// Whether the watch has yet to show one of our writes. Deciding without it could resize too many pods at once.
  bool isBehind(const Snapshot& snapshot, runtime::Instant now) const;
  /// Stores each record that this leader has not seen before, and leaves an Event for it.
  void journalRecords(const Snapshot& snapshot, runtime::Reconciled& work);

  ReadKills readKills_;
  KillPrevention prevention_;
  std::vector<Sent> sent_, written_;
  runtime::SteadyTime writtenAt_;
  ByName<Time> journaled_;  ///< By the pod's UID.
  runtime::WorkQueue failed_{{.first = 1s, .max = 30s}};
};

}  // namespace allot::sizing
