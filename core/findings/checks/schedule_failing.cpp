// schedule-failing: the last firing of one of a schedule's jobs has failed.

#include <fmt/core.h>

#include <algorithm>

#include "core/findings/check.h"
#include "core/scaling/scale.h"

namespace allot {

void checkScheduleFailing(const CheckInput& input, CheckOutput& output) {
  // A failure is real whether or not all HPAs are known, so a gap in them doesn't stop this check.
  Gaps gapsInHpas;
  const ScaleTargets targets(input.snapshot, gapsInHpas);
  for (const Schedule& schedule : input.snapshot.all<Schedule>().notingGap(output.gaps)) {
    const auto& jobs = schedule.progress.jobs;
    const auto failed = std::ranges::find_if(jobs, [](const auto& job) { return job.second.result == "Failed"; });
    if (failed == jobs.end()) continue;
    if (targets.competingHpa(schedule) != nullptr) continue;  // schedule-fights-hpa says what to put right first.
    output.findings.push_back(
        {.type = "schedule-failing",
         .severity = Severity::Warning,
         .subject = subjectOf(schedule.meta),
         .message = fmt::format("Job {} fails: {}", failed->first, failed->second.message),
         .advice = "It is tried again until a later firing replaces it. Check the target, and the aggregator's rights.",
         .evidence = {{"job", failed->first}}});
  }
}

}  // namespace allot
