// schedule-fights-hpa: a schedule scales a workload that an HPA also scales.

#include <fmt/core.h>

#include "core/findings/check.h"
#include "core/scaling/scale.h"

namespace allot {

void checkScheduleFightsHpa(const CheckInput& input, CheckOutput& output) {
  const Index<Schedule> schedules = input.snapshot.all<Schedule>().notingGap(output.gaps);
  const ScaleTargets targets(input.snapshot, output.gaps);
  for (const Schedule& schedule : schedules) {
    const Hpa* hpa = targets.competingHpa(schedule);
    if (hpa == nullptr) continue;
    output.findings.push_back(
        {.type = "schedule-fights-hpa",
         .severity = Severity::Warning,
         .subject = subjectOf(schedule.meta),
         .message = fmt::format("It scales {} {}, and so does the HPA {}: the two will fight", schedule.target.kind,
                                schedule.target.name, hpa->meta.name),
         .advice = "Point scaleTargetRef at the HorizontalPodAutoscaler, whose minimum it then moves.",
         .evidence = {{"hpa", hpa->meta.name}}});
  }
}

}  // namespace allot
