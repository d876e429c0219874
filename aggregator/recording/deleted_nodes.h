#pragma once

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/store/sqlite/database.h"

// An agent without a Node is a plain host, unless its Node was deleted. History knows which names were Nodes.
namespace allot {

/// Tells `caches` of the Nodes that the last run knew. Call it after their measurements are restored, and before Nodes
/// are listed: those that still exist then count as present again.
void restoreDeletedNodes(Caches& caches, history::Database& db, Time present);

/// Takes the measurements of deleted Nodes out of a past moment.
void dropDeletedNodes(history::Database& db, Snapshot& past);

}  // namespace allot
