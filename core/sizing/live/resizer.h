#pragma once

#include <functional>

#include "core/sizing/live/kill_prevention.h"
#include "shared/model/kill.h"

namespace allot {

/// What is to be written to the cluster. It points into its snapshot. Each pod is in it at most once.
struct ResizeWork {
  struct NewRecord {
    const Pod* pod;
    std::optional<ResizeRecord> record;  ///< Empty to remove the pod's.
  };
  struct NewPause {
    const SizingPolicy* policy;
    Owner workload;
    std::string reason;
  };

  std::vector<NewRecord> records;
  std::vector<const Pod*> resizes;  ///< Their specs are to be brought to what their records want.
  std::vector<NewPause> pauses;
};

/// The kills in a namespace since a time.
using ReadKills = std::function<std::vector<Kill>(const std::string& ns, Time from)>;

/// Decides what happens next to each pod that a SizingPolicy selects, or that has a record. All that it needs to undo
/// something is in the snapshot.
ResizeWork decideResizes(const Snapshot& snapshot, const ReadKills& readKills, KillPrevention& prevention);

/// Whether the pod's spec lacks something that its record wants.
bool awaitsResize(const Pod& pod);

}  // namespace allot
