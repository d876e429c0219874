#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/model/pod.h"

namespace allot::history {

/// One thing that the sizing controller has done to a pod.
struct StoredResize {
  std::string ns, pod, podUid, node;
  Owner workload;
  ResizeRecord record;  ///< History keeps all but `original`, `cutSince` and `preventedKill`.
};

/// Storing one twice changes nothing.
void saveResize(Database& db, const StoredResize& resize);

/// Empty text matches all.
struct ResizeFilter {
  std::string ns, pod;
  std::string workload;  ///< KIND/NAME in any case, or NAME.
  Time from = Time::min(), until = Time::max();
};
/// The newest `limit`, oldest first.
std::vector<StoredResize> readResizes(Database& db, const ResizeFilter& filter, int64_t limit);

}  // namespace allot::history
