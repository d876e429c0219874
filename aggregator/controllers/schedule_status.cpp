#include "aggregator/controllers/schedule_status.h"

#include "shared/json/writer.h"

namespace allot {

std::string statusOf(const TrackedSchedule& followed) {
  const ScheduleProgress& progress = followed.progress;
  std::optional<Time> soonest;
  return json::objectText([&](json::Writer& out) {
    if (progress.applied) out.field("applied", progress.applied);
    if (const auto& it = progress.headroom) {
      out.field(
          "headroom",
          ByName<int64_t>{
              {"ownMin", it->own.min}, {"ownMax", it->own.max}, {"setMin", it->set.min}, {"setMax", it->set.max}});
    }
    out.key("jobs").array([&] {
      for (const Job& job : followed.schedule->jobs) {
        const auto& it = progress.jobs.at(job.name);
        const auto next = nextDueTime(followed, job);
        if (next && (!soonest || next < soonest)) soonest = next;
        out.object([&] {
          if (it.done) out.field("done", true);
          if (it.heldUntil) out.field("heldUntil", it.heldUntil);
          if (it.last) {
            out.field("lastResult", it.result);
            out.field("lastTime", it.last);
            out.field("message", it.message);
          }
          out.field("name", job.name);
          if (next) out.field("nextTime", next);
          out.field("schedule", it.schedule);
          out.field("since", it.since);
        });
      }
    });
    if (soonest) out.field("next", formatLocal(*soonest, followed.zone));
  });
}

}  // namespace allot
