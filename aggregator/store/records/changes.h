#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/model/pod.h"

namespace allot::history {

/// How the requests of a workload's placed pods differ between two moments.
struct RequestChange {
  std::string ns;
  Owner workload;
  struct Side {
    int64_t pods = 0;
    Amounts requests;
  } before, after;
};

/// Those that differ, with the largest move first, as a share of all that is requested of its resource.
/// `total` gets the sums of all workloads.
std::vector<RequestChange> readChanges(Database& db, const std::string& node, const std::string& ns, Time since,
                                       Time until, RequestChange& total);

}  // namespace allot::history
