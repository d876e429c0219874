#pragma once

#include <vector>

#include "core/scheduler/simulation.h"

namespace allot {

/// Tells whether a pod that fitted nowhere is worth another try, at the cost of the nodes that have lost a pod since.
/// It is valid for as long as no node is added.
class RoomWatch {
 public:
  RoomWatch(Simulation& simulation, const Pod& pod);

  /// Call it for each node that a pod has left.
  void podLeft(NodeId node);
  /// False only where every node is ruled out for good, or still lacks a resource.
  bool mayFit();

 private:
  struct Need {
    const ResourceByNode* resource;
    int64_t amount;
  };

  std::vector<Need> needs_;  ///< Of the resources that some node lacked.
  std::vector<bool> passesStaticFilters_;
  std::vector<NodeId> open_;  ///< Every other node is known to fail.
};

}  // namespace allot
