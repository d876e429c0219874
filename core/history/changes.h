#pragma once

#include <string>
#include <vector>

#include "core/history/series_reader.h"
#include "core/model/pod.h"

namespace allot::history {

/// How the requests of a workload's placed pods differ between two moments.
struct RequestChange {
  struct Side {
    int64_t pods = 0;
    Amounts requests;  ///< Both sides have the same resources.
  };

  std::string ns;
  Owner workload;
  Side before, after;
};

/// The workloads that differ. The largest change comes first, measured as a share of all that is requested of its
/// resource. `total` gets the sums of all workloads.
std::vector<RequestChange> readChanges(const SeriesReader& reader, const std::string& node, const std::string& ns,
                                       Time since, Time until, RequestChange& total);

}  // namespace allot::history
