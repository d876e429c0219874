#pragma once

#include <optional>
#include <vector>

#include "core/model/kinds/workload.h"
#include "core/model/reason.h"

namespace allot {

/// Whether a pod of a Volcano Job was made from this task.
bool isOfTask(const Pod& pod, const Workload::Task& task);

/// How many more pods of a Volcano Job must get a node together, before any of them does.
class GangMinimum {
 public:
  /// `replicas` are by task. `running` are the job's pods that have a node and keep it.
  GangMinimum(const Workload& job, const std::vector<int64_t>& replicas, const std::vector<const Pod*>& running);

  /// For each task, how many more of its pods are needed. It may be 0 or less.
  const std::vector<int64_t>& byTask() const { return byTask_; }
  /// Why the gang can't start if this many more pods of each task get a node. Empty where it can.
  std::optional<Reason> unmetBy(const std::vector<int64_t>& placedByTask) const;

 private:
  int64_t total_ = 0;
  std::vector<int64_t> byTask_;
};

}  // namespace allot
