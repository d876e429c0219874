#pragma once

#include "core/findings/finding.h"

namespace allot {

struct Accepted {
  std::string by;  ///< The key of the object that accepts it.
  std::string reason;
  std::optional<Time> until;
  bool operator==(const Accepted&) const = default;
};

/// KIND/NAME of the workload that a finding is about, or whose pod it is about. Empty where there is none, or where
/// the pod has gone.
std::string workloadOf(const Snapshot& snapshot, const Subject& subject);

/// Empty unless something accepts the finding at the snapshot's time. `workload` is as `workloadOf` gives it.
std::optional<Accepted> acceptanceOf(const Snapshot& snapshot, const Finding& finding, const std::string& workload);

}  // namespace allot
