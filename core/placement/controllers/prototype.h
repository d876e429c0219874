#pragma once

#include "core/admission/admit.h"

namespace allot {

/// What a workload's next pod would be, and which of its pods are like that already.
struct Prototype {
  AdmittedPod admitted;
  std::vector<const Pod*> current;
  std::vector<const Pod*> outdated;
};

/// `pods` are those that `task` has now. What an operator should know of the result is added to `notes`.
Prototype prototypeOf(const Snapshot& snapshot, const Workload& workload, const Workload::Task& task,
                      const std::vector<const Pod*>& pods, Gaps& gaps, Notices& notes);

}  // namespace allot
