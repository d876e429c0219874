#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/model/snapshot.h"

namespace allot {

/// An agent and pod status may each show a kill, in either order. Whichever comes second adds to the first's record.

/// `snapshot` holds the kill's node.
void recordAgentKill(history::Database& db, const Snapshot& snapshot, Kill kill);

/// The OOM kills and the eviction in a pod's status, unless they are from before `oldest`.
/// `hasAgent` is whether an agent reports for its node.
void recordStatusKills(history::Database& db, const Pod& pod, bool hasAgent, Time oldest, Time present);

}  // namespace allot
