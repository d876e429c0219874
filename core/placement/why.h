#pragma once

#include "core/placement/room.h"

namespace allot {

struct Explanation {
  struct OnNode {
    std::string node;
    std::vector<Obstacle> obstacles;
  };
  std::vector<OnNode> nodes;  ///< Nearest to fitting first.
  bool canRun = false;
  std::string summary;  ///< As kube-scheduler would put it.
  std::string subset;
  std::string change;  ///< The smallest that would let it run. Empty where none is needed.
  Notices notes;
};

Explanation explain(const Snapshot& snapshot, const Pod& pod);

}  // namespace allot
