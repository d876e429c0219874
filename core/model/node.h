#pragma once

#include <memory>

#include "core/model/constraints.h"
#include "core/model/requests.h"
#include "shared/model/extended.h"

namespace allot {

struct Node {
  std::string name;
  Labels labels;
  NodeCapacity state;
  Amounts allocatable;
  std::optional<bool> ready;
  bool unschedulable = false;
  std::vector<Taint> taints;  ///< Those that keep pods off, which are all but PreferNoSchedule.
};
using NodePtr = std::shared_ptr<const Node>;

}  // namespace allot
