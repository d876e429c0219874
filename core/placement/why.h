#pragma once

#include <string>
#include <vector>

#include "core/model/snapshot.h"
#include "core/scheduler/framework/diagnosis.h"

namespace allot {

/// Why a pod is Pending.
struct Explanation {
  struct OnNode {
    std::string node;
    std::vector<Obstacle> obstacles;
  };
  std::vector<OnNode> nodes;  ///< The node that is nearest to fitting comes first.
  bool canRun = false;
  std::string summary;  ///< As kube-scheduler would put it.
  std::string subset;
  std::string change;  ///< The smallest change that would let the pod run. Empty where none is needed.
  Notices notes;
  Gaps gaps;
};

Explanation explain(const Snapshot& snapshot, const Pod& pod);

}  // namespace allot
