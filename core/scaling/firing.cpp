#include "core/scaling/firing.h"

#include <utility>

#include "shared/base/error.h"

namespace allot {

namespace {

Firing* latestAndLargest(std::span<Firing*> firings) {
  Firing* winner = nullptr;
  for (Firing* firing : firings) {
    if (firing->skipped()) continue;
    if (winner == nullptr || std::pair(firing->time, firing->size) > std::pair(winner->time, winner->size)) {
      winner = firing;
    }
  }
  return winner;
}

void renewHold(const Firing& firing, std::vector<Hold>& holds) {
  std::erase_if(holds, [&](const Hold& hold) { return hold.job == firing.job; });
  holds.push_back({firing.time + *firing.job->holdFor, firing.size, firing.job});
}

void skipLoser(Firing& loser, const Firing& winner) {
  if (loser.time < winner.time) {
    loser.skipReason = fmt::format("job {} came after it", winner.job->name);
    return;
  }
  loser.skipReason = fmt::format("job {} fires in the same second, and the larger target wins", winner.job->name);
  loser.note = loser.skipReason;
}

void raiseToHolds(Firing& winner, const std::vector<Hold>& holds) {
  for (const Hold& hold : holds) {
    if (hold.size <= winner.size) continue;
    winner.size = hold.size;
    winner.note = fmt::format("job {} holds a floor of {}", hold.job->name, hold.size);
  }
}

}  // namespace

Firing firingAt(const Schedule& schedule, const Job& job, const Zone& zone, Time time) {
  Firing firing{.time = time, .schedule = &schedule, .job = &job, .zone = zone, .size = job.targetSize};
  if (schedule.suspend) {
    firing.skipReason = "the schedule is suspended";
  } else if (const Cron* excluded = excludedBy(schedule.excluded, zone, time)) {
    firing.skipReason = "the day is excluded by " + quote(excluded->text);
  }
  firing.countsAsRun = !firing.skipped();
  return firing;
}

Firing* chooseWinner(std::span<Firing*> firings, std::vector<Hold>& holds) {
  Firing* winner = latestAndLargest(firings);
  if (winner == nullptr) return nullptr;
  for (Firing* firing : firings) {
    if (firing->skipped()) continue;
    if (firing->job->holdFor) renewHold(*firing, holds);
    if (firing != winner) skipLoser(*firing, *winner);
  }
  std::erase_if(holds, [&](const Hold& hold) { return hold.until <= winner->time; });
  raiseToHolds(*winner, holds);
  if (winner->size == 0 && winner->schedule->target.kind == kHpaKind) {
    winner->note = "an HPA's minimum can't be 0, so it gets 1";
  }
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
