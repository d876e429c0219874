#pragma once

#include <map>
#include <tuple>

#include "core/placement/stuck/stuck.h"

namespace allot {

/// Sorts stuck pods by cause, and within a cause by workload.
class StuckGrouping {
 public:
  /// The entry for this workload and the explanation's cause. It keeps the first explanation that it is given. Without
  /// a cause, the first of its gaps stands for one.
  StuckPods& entryFor(const std::string& ns, const Owner& workload, const Explanation& explanation);
  /// The groups, and the workloads in each, come with most pods first.
  std::vector<StuckGroup> take();

 private:
  using CauseKey = std::tuple<Verdict, std::string, std::string>;
  struct Group {
    Reason cause;
    ByName<StuckPods> workloads;
  };

  std::map<CauseKey, Group> groups_;
};

}  // namespace allot
