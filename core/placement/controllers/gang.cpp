#include "core/placement/controllers/gang.h"

#include <fmt/core.h>

#include <numeric>

namespace allot {
namespace {

int64_t sumOf(const std::vector<int64_t>& counts) { return std::accumulate(counts.begin(), counts.end(), int64_t{0}); }

}  // namespace

bool isOfTask(const Pod& pod, const Workload::Task& task) {
  const std::string* name = lookup(pod.labels, "volcano.sh/task-spec");
  return name != nullptr && *name == task.name;
}

GangMinimum::GangMinimum(const Workload& job, const std::vector<int64_t>& replicas,
                         const std::vector<const Pod*>& running) {
  for (size_t i = 0; i < job.tasks.size(); ++i) byTask_.push_back(job.tasks[i].minAvailable.value_or(replicas[i]));
  total_ = job.minAvailable.value_or(sumOf(byTask_));
  // Volcano ignores the tasks' minimums where they add up to more than the job's.
  if (sumOf(byTask_) > total_) byTask_.assign(job.tasks.size(), 0);

  for (const Pod* pod : running) {
    --total_;
    for (size_t i = 0; i < job.tasks.size(); ++i) {
      if (isOfTask(*pod, job.tasks[i])) --byTask_[i];
    }
  }
}

std::optional<Reason> GangMinimum::unmetBy(const std::vector<int64_t>& placedByTask) const {
  if (const int64_t placed = sumOf(placedByTask); placed < total_) {
    return Reason(reason::kGangIncomplete, "",
                  fmt::format("the gang needs {}, and {} fit", counted(total_, "pod"), placed));
  }
  for (size_t i = 0; i < byTask_.size(); ++i) {
    if (placedByTask[i] < byTask_[i]) return Reason(reason::kGangIncomplete, "", "a task's minAvailable is not met");
  }
  return std::nullopt;
}

}  // namespace allot
