#include "core/scaling/firing.h"

#include "shared/base/error.h"

namespace allot {

Firing firingAt(const Schedule& schedule, const Job& job, const Zone& zone, Time time) {
  Firing firing{time, &schedule, &job, zone};
  if (const Cron* excluded = excludedBy(firing.schedule->excluded, zone, time))
    firing.skipReason = "the day is excluded by " + quote(excluded->text);
  if (firing.schedule->suspend) firing.skipReason = "the schedule is suspended";
  firing.countsAsRun = firing.skipReason.empty();
  firing.size = job.targetSize;
  return firing;
}

Firing* chooseWinner(std::span<Firing*> firings, std::vector<Hold>& holds) {
  Firing* winner = nullptr;
  for (Firing* it : firings) {
    if (!it->skipReason.empty()) continue;
    if (winner == nullptr || std::pair(it->time, it->size) > std::pair(winner->time, winner->size)) winner = it;
    if (!it->job->holdFor) continue;
    std::erase_if(holds, [&](const Hold& hold) { return hold.job == it->job; });
    holds.push_back({it->time + *it->job->holdFor, it->size, it->job});
  }
  if (winner == nullptr) return nullptr;
  for (Firing* it : firings) {
    if (it == winner || !it->skipReason.empty()) continue;
    it->skipReason =
        fmt::format("job {} {}", winner->job->name,
                    it->time < winner->time ? "came after it" : "fires in the same second, and the larger target wins");
    if (it->time == winner->time) it->note = it->skipReason;
  }
  std::erase_if(holds, [&](const Hold& hold) { return hold.until <= winner->time; });
  for (const Hold& hold : holds) {
    if (hold.size <= winner->size) continue;
    winner->size = hold.size;
    winner->note = fmt::format("job {} holds a floor of {}", hold.job->name, hold.size);
  }
  if (winner->size == 0 && winner->schedule->target.kind == kHpaKind)
    winner->note = "an HPA's minimum can't be 0, so it gets 1";
  return winner;
}

Zone zoneOf(const Schedule& schedule, const Zone& fallback) {
  return schedule.zone.empty() ? fallback : findZone(schedule.zone);
}

Time intervalStartOf(const Schedule& schedule, Time fallback) {
  return schedule.meta.wasCreated() ? schedule.meta.created : fallback;
}

std::string signatureOf(const Job& job, const Zone& zone) { return job.cron.text + " " + zone.name(); }

}  // namespace allot
