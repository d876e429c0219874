#include "aggregator/api/objects.h"
#include "aggregator/api/records.h"
#include "aggregator/controllers/schedules/schedule_status.h"
#include "aggregator/store/records/firings.h"
#include "core/model/notice_codes.h"
#include "core/placement/plan.h"
#include "core/scaling/forecast.h"
#include "core/scaling/timeline.h"

namespace allot::api {
namespace {

constexpr int64_t kUsualPage = 10'000, kLargestPage = 100'000;
/// A later page is found by playing the earlier ones again.
constexpr int64_t kDeepestPage = 1'000'000;

struct Range {
  Time from, until;
  Zone zone;
};

/// Here a duration looks ahead: from now for `from`, and from there for `until`.
Range rangeOf(const Call& call, const Snapshot& snapshot, Duration usual, std::optional<Time> pinned = {}) {
  const auto ahead = [&](std::string_view name, Time base, Time absent) {
    const std::string text = call.text(name);
    if (text.empty()) return absent;
    const Time time = within(name, [&] { return parseTimeOrAge(text, base); });
    return parseTime(text) ? time : base + (base - time);
  };
  const Time from = pinned.value_or(ahead("from", snapshot.time, snapshot.time)),
             until = ahead("until", from, from + usual);
  if (until < from) refuse("until: must not be before from");
  return {from, until, within("timeZone", [&] {
            return findZone(call.text("timeZone").empty() ? snapshot.timeZone : call.text("timeZone"));
          })};
}

void writeProspect(json::Writer& out, const FiringForecast& it) {
  const auto known = [&](int64_t count) {
    return it.verdict == Verdict::Unknown ? std::nullopt : std::optional(count);
  };
  writeFiringFields(out, history::recordOf(it.firing));
  out.field("fits", it.verdict == Verdict::Unknown ? std::nullopt : std::optional(it.verdict == Verdict::Fits));
  out.field("verdict", nameOf(it.verdict));
  out.field("running", known(it.running));
  out.field("pending", known(it.pending));
  out.field("subsets", it.subsets);
  out.field("reasons", countsByText(it.reasons));
  writeCauses(out, "causes", it.reasons);
  out.field("nodesNeeded", it.nodesNeeded);
  out.fieldOrNull("like", it.like);
}

http::Response describe(const Snapshot& snapshot, const std::string& ns, const std::string& name) {
  const Index<Schedule> schedules = snapshot.all<Schedule>().seenSoFar();
  const auto items = [&](json::Writer& out) {
    for (const Schedule& schedule : schedules) {
      if ((!ns.empty() && schedule.meta.ns != ns) || (!name.empty() && schedule.meta.name != name)) continue;
      TrackedSchedule followed = trackSchedule(schedules.share(schedule.meta.ns, schedule.meta.name),
                                               findZone(snapshot.timeZone), schedule.progress, snapshot.time);
      for (auto& job : followed.progress.jobs) job.second.since = std::max(job.second.since, snapshot.time);
      out.object([&] {
        out.field("namespace", schedule.meta.ns);
        writeObject(out, schedule.meta);
        out.key("status").raw(statusOf(followed));
      });
    }
  };
  return answer(items, warningsAbout(snapshot, kSchedules));
}

}  // namespace

http::Response getSchedule(const Call& call) {
  const auto turn = call.service.takeTurn();
  const Snapshot snapshot = call.snapshot();
  const std::string token = call.text("continue");  // FROM~FIRINGS
  const auto pinned = parseInteger(token.substr(0, token.find('~'))),
             skip = token.empty() ? 0 : parseInteger(between(token, "~", "\n").value_or(""));
  if (!skip || *skip < 0 || (!token.empty() && (!pinned || *pinned < 0 || *pinned > 1LL << 48)))
    refuse("continue: {} is not a token from an earlier page", quote(token));
  if (*skip > kDeepestPage) refuse("the range has more than the limit of {} firings: narrow it", kDeepestPage);
  const Range range = rangeOf(call, snapshot, 24h, pinned ? std::optional(Time(Duration(*pinned))) : std::nullopt);
  const int64_t end = *skip + call.count("limit", 1, kLargestPage).value_or(kUsualPage);

  Timeline timeline(snapshot, range.zone, range.from, call.text("namespace"), call.text("name"));
  std::vector<Firing> page;
  int64_t played = 0;
  for (std::vector<Firing> firings; played <= end && !(firings = timeline.next(range.until)).empty();) {
    for (Firing& firing : firings) {
      if (++played > *skip && played <= end) page.push_back(std::move(firing));
    }
  }
  Notices warnings = warningsAbout(snapshot, kSchedules);
  for (Notice& notice : timeline.notices()) warnings.push_back(std::move(notice));
  if (played > end)
    warnings.push_back({notice::kTruncated, std::nullopt,
                        fmt::format("the range has more firings than this page of {}", page.size())});
  const auto items = [&](json::Writer& out) {
    for (const Firing& firing : page) out.object([&] { writeFiringFields(out, history::recordOf(firing)); });
  };
  return answer(items, warnings, [&](json::Writer& out) {
    if (played > end) out.field("continue", fmt::format("{}~{}", range.from.time_since_epoch().count(), end));
  });
}

http::Response getForecast(const Call& call) {
  const auto turn = call.service.takeTurn();
  const Snapshot snapshot = call.snapshot();
  const Range range = rangeOf(call, snapshot, 24h * 7);
  Forecast found = forecast(snapshot, range.zone, range.from, range.until);
  if (!found.complete) {
    refuse("the range is past the limit of {} firings, {} pod moves or {} replicas: {}", kMaxForecastFirings,
           kMaxForecastMoves, kMaxPlaced,
           found.prospects.empty() ? "check the sizes" : "end it by " + formatTime(found.prospects.back().firing.time));
  }
  const std::string ns = call.text("namespace"), name = call.text("name");
  std::erase_if(found.prospects, [&](const FiringForecast& it) {
    return (!ns.empty() && it.firing.schedule->meta.ns != ns) ||
           (!name.empty() && it.firing.schedule->meta.name != name);
  });
  Notices warnings = warningsAbout(snapshot, kSchedules);
  warnings.insert(warnings.end(), found.notices.begin(), found.notices.end());
  const auto items = [&](json::Writer& out) {
    for (const FiringForecast& prospect : found.prospects) out.object([&] { writeProspect(out, prospect); });
  };
  return answer(items, warnings, [&](json::Writer& out) {
    out.field("fits", std::ranges::all_of(found.prospects, [](const FiringForecast& it) { return it.pending == 0; }));
  });
}

http::Response getFirings(const Call& call) {
  const auto read = [&](history::Database& db, Time from, Time until, int64_t limit) {
    return history::readFirings(db, {call.text("namespace"), call.text("name"), from, until}, limit);
  };
  return answerNewest(call, read, writeFiring);
}

http::Response getScheduleObjects(const Call& call) { return describe(call.snapshot(), call.text("namespace"), ""); }

http::Response putSchedule(const Call& call) {
  putObject(call, kSchedules);
  return describe(call.snapshot(), call.names[0], call.names[1]);
}

http::Response deleteSchedule(const Call& call) { return removeObject(call, kSchedules); }

}  // namespace allot::api
