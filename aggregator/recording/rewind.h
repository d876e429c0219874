#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/model/snapshot.h"

namespace allot {

/// A cluster's nodes at `time`, and the pods on each, made from the `present` ones by undoing what has changed since.
/// It costs only as much as those changes. The pods' owners are not looked up, and the snapshot has no other kind.
/// All changes that `present` shows must have been stored. The result is empty where the whole moment must be read.
std::optional<Snapshot> rewindNodes(history::Database& db, const Snapshot& present, Time time);

}  // namespace allot
