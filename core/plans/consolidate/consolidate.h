#pragma once

#include "core/plans/steps.h"

namespace allot::plans {

struct ConsolidateQuestion {
  Selector selector;    ///< The nodes that may go.
  double headroom = 0;  ///< This share of the CPU and of the memory must stay free. It is below 1.
  std::string survive;  ///< A label. If the nodes with any one of its values go dark, their pods must find room.
};

/// Which nodes can go together. It saves the most money, or else the most nodes, and then moves the fewest pods.
StepPlan consolidate(const Snapshot& snapshot, const ConsolidateQuestion& question);

}  // namespace allot::plans
