#pragma once

#include <string>
#include <vector>

#include "core/model/kinds/workload.h"

namespace allot {

/// One workload and its pods, finished ones too.
struct WorkloadInScope {
  std::string ns;
  Owner identity;
  /// Null where only its pods tell of it. A CronJob has one entry for each of its Jobs, and this is the Job.
  const Workload* object = nullptr;
  /// Planned pods are among them only if there is no `object`, which says better what is to be made.
  std::vector<const Pod*> pods;
};

/// The workloads of the namespace `ns`, or of all where it is empty. A bare pod is a workload of its own. Unless it is
/// empty, `wanted` picks those of one KIND/NAME or NAME.
std::vector<WorkloadInScope> workloadsInScope(const Snapshot& snapshot, const std::string& ns,
                                              const std::string& wanted, Gaps& gaps);

}  // namespace allot
