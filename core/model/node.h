#pragma once

#include <memory>

#include "core/model/acceptance.h"
#include "core/model/constraints.h"
#include "core/model/requests.h"
#include "shared/base/boxed.h"
#include "shared/model/extended.h"

namespace allot {

/// One name of an image that a node holds. A node has up to a hundred long names, so only a hash of each is kept.
struct NodeImage {
  size_t nameHash = 0;
  Amount size;
};

struct Node {
  std::string name;
  Labels labels;
  NodeCapacity state;
  Amounts allocatable;
  std::optional<bool> ready;
  bool unschedulable = false;
  std::vector<Taint> taints;      ///< Those that keep pods off, which are all but PreferNoSchedule.
  std::vector<Taint> softTaints;  ///< Those with PreferNoSchedule.
  std::vector<NodeImage> images;
  bool doNotDisrupt = false;       ///< Karpenter's annotation.
  bool scaleDownDisabled = false;  ///< The cluster autoscaler's annotation.
  Boxed<AcceptedTypes> accepted;
};
using NodePtr = std::shared_ptr<const Node>;

}  // namespace allot
