#pragma once

#include <vector>

#include "core/model/pod.h"
#include "core/scheduler/framework/diagnosis.h"

namespace allot {

struct RankedNode {
  NodeId id = 0;
  std::vector<Obstacle> obstacles;
};

/// The nodes of a diagnosis, by how little an operator would have to do for the pod to fit. Equals stay in order of
/// name.
std::vector<RankedNode> nearestFirst(const Pod& pod, const Diagnosis& diagnosis);

}  // namespace allot
