#include <algorithm>
#include <variant>

#include "aggregator/api/messages/cost_change.h"
#include "aggregator/api/messages/reasons.h"
#include "aggregator/api/messages/scheduling.h"
#include "aggregator/api/messages/verdict.h"
#include "aggregator/api/scheduling/objects.h"
#include "aggregator/api/scheduling/records.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/controllers/schedules/schedule_status.h"
#include "core/model/notice_codes.h"
#include "core/placement/what_if/plan.h"
#include "core/plans/cost_of_change.h"
#include "core/scaling/overview.h"
#include "core/scaling/timeline.h"

namespace allot::api {
namespace {

constexpr int64_t kUsualPage = 10'000;
constexpr int64_t kMaxPage = 100'000;
/// A later page is found by playing the earlier ones again, so there is a limit to how far pages go.
constexpr int64_t kMaxSkipped = 1'000'000;

/// An end of a range that lies ahead. Unlike on other routes, a duration counts forward.
using TimeOrOffset = std::variant<Time, Duration>;

TimeOrOffset parseTimeOrOffset(const std::string& text) {
  if (const std::optional<Time> time = parseTime(text)) return *time;
  const Time base = now();
  return base - parseTimeOrAge(text, base);
}

Time resolve(const TimeOrOffset& end, Time base) {
  if (const Time* time = std::get_if<Time>(&end)) return *time;
  return base + std::get<Duration>(end);
}

/// The parameter `continue`. It pins the start of the range, so that "now" is the same on every page.
struct TimelineToken {
  Time from;
  int64_t skipped = 0;  ///< The firings on earlier pages.
};

TimelineToken parseTimelineToken(const std::string& text) {
  constexpr int64_t kLatestMillisecond = int64_t{1} << 48;
  const auto [from, skipped] = parseNumberPair(text);
  if (from < 0 || from > kLatestMillisecond || skipped < 0) refuseToken(text);
  return {Time(Duration(from)), skipped};
}

struct ForecastRequest : Request {
  using Request::Request;
  std::string ns = given.text("namespace");
  std::string name = given.text("name");
  TimeOrOffset from = given.parsed("from", parseTimeOrOffset).value_or(Duration());
  std::optional<TimeOrOffset> until = given.parsed("until", parseTimeOrOffset);
  std::optional<Zone> zone = given.parsed("timeZone", findZone);  ///< For schedules that name none.
  std::optional<Time> at = given.at();

  /// The end of the range that starts at `start`.
  Time endAfter(Time start, Duration usualLength) const {
    const Time end = resolve(until.value_or(usualLength), start);
    if (end < start) refuse("until: must not be before from");
    return end;
  }
  Zone zoneIn(const Snapshot& snapshot) const { return zone ? *zone : findZone(snapshot.timeZone); }
};

struct TimelineRequest : ForecastRequest {
  using ForecastRequest::ForecastRequest;
  int64_t limit = given.count("limit", 1, kMaxPage).value_or(kUsualPage);
  std::optional<TimelineToken> token = given.parsed("continue", parseTimelineToken);
};

struct TimelinePage {
  std::vector<Firing> firings;
  bool hasMore = false;
};

TimelinePage playPage(Timeline& timeline, Time until, int64_t skip, int64_t limit) {
  TimelinePage page;
  while (!page.hasMore) {
    std::vector<Firing> simultaneous = timeline.next(until);
    if (simultaneous.empty()) break;
    for (Firing& firing : simultaneous) {
      if (skip > 0) {
        --skip;
      } else if (std::ssize(page.firings) < limit) {
        page.firings.push_back(std::move(firing));
      } else {
        page.hasMore = true;
      }
    }
  }
  return page;
}

http::Response getTimeline(const Call& call, const TimelineRequest& request) {
  const auto slot = call.service.takeSlot();
  const Snapshot snapshot = call.snapshot(request.at);
  const TimelineToken start = request.token.value_or(TimelineToken{.from = resolve(request.from, snapshot.time)});
  if (start.skipped > kMaxSkipped) refuse("the range has more than the limit of {} firings: narrow it", kMaxSkipped);
  const Time until = request.endAfter(start.from, 24h);

  const Zone zone = request.zoneIn(snapshot);
  Timeline timeline(snapshot, zone, start.from, request.ns, request.name);
  const TimelinePage page = playPage(timeline, until, start.skipped, request.limit);

  Notices notices = noticesAbout(snapshot, kSchedules);
  for (Notice& notice : timeline.notices()) notices.push_back(std::move(notice));
  if (page.hasMore) {
    notices.push_back({notice::kTruncated, std::nullopt,
                       fmt::format("the range has more firings than this page of {}", page.firings.size())});
  }
  const auto items = [&](json::Writer& out) {
    for (const Firing& firing : page.firings) out.object([&] { writeFiringFields(out, history::recordOf(firing)); });
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    if (!page.hasMore) return;
    out.field("continue", fmt::format("{}~{}", start.from.time_since_epoch().count(), start.skipped + request.limit));
  });
}

void writeFiringForecast(json::Writer& out, const FiringForecast& firing) {
  const auto ifKnown = [&](auto value) {
    return firing.verdict == FiringVerdict::Unknown ? std::nullopt : std::optional(value);
  };
  writeFiringFields(out, history::recordOf(firing.firing));
  out.field("fits", ifKnown(firing.verdict == FiringVerdict::Fits));
  out.field("verdict", nameOf(firing.verdict));
  out.field("running", ifKnown(firing.running));
  out.field("pending", ifKnown(firing.pending));
  out.field("subsets", firing.subsets);
  writeReasons(out, firing.reasons);
  out.field("nodesNeeded", firing.nodesNeeded);
  out.fieldOrNull("like", firing.like);
}

bool fallsShort(const FiringForecast& firing) {
  return firing.verdict == FiringVerdict::NeedsNodes || firing.verdict == FiringVerdict::CantFit;
}

/// Notes the schedules whose pods could not be worked out. With any gap, no single firing is said to fit either.
void noteUnplayed(const Snapshot& snapshot, const ForecastRequest& request, Forecast& found) {
  for (const ObjectPtr& invalid : snapshot.all<Schedule>().seenSoFar().invalid()) {
    if (isNamed(invalid->meta, request.ns, request.name))
      found.gaps.note({notice::kInvalidSchedule, invalid->meta.ref(), errorIn(*invalid)});
  }
  const bool hasGaps = !found.gaps.empty();
  for (FiringForecast& firing : found.prospects) {
    if (firing.verdict == FiringVerdict::Unknown) {
      found.gaps.note(attributedTo(
          firing.firing.schedule->meta.ref(),
          {notice::kTargetMissing, std::nullopt, "neither the template nor a pod of its target is known"}));
    }
    if (hasGaps && firing.verdict == FiringVerdict::Fits) firing.verdict = FiringVerdict::Unknown;
  }
}

struct OverviewRequest : ForecastRequest {
  using ForecastRequest::ForecastRequest;
  bool overview = given.flag("overview");
};

http::Response getForecast(const Call& call, const OverviewRequest& request) {
  const auto slot = call.service.takeSlot();
  const Snapshot snapshot = call.snapshot(request.at);
  const Time from = resolve(request.from, snapshot.time);
  const Zone zone = request.zoneIn(snapshot);
  Time until = request.endAfter(from, 24h * 7);
  Forecast found = forecast(snapshot, zone, from, until);
  std::vector<FiringForecast>& firings = found.prospects;
  const bool isCutShort = !found.complete && request.overview && !firings.empty();
  if (isCutShort) {
    until = firings.back().firing.time + 1ms;
  } else if (!found.complete) {
    refuse("the range is past the limit of {} firings, {} pod moves or {} replicas: {}", kMaxForecastFirings,
           kMaxForecastMoves, kMaxPlaced,
           firings.empty() ? "check the sizes" : "end it by " + formatTime(firings.back().firing.time));
  }
  // All schedules compete for the same nodes, so they are filtered only after they have been played.
  const auto isOthers = [&](const FiringForecast& it) {
    return !isNamed(it.firing.schedule->meta, request.ns, request.name);
  };
  std::erase_if(firings, isOthers);

  Notices notices = noticesAbout(snapshot, kSchedules);
  for (const Notice& notice : found.notices) addOnce(notices, notice);
  found.gaps.noteInput(notices);
  noteUnplayed(snapshot, request, found);
  if (isCutShort) {
    found.gaps.note({notice::kTruncated, std::nullopt, "there are too many firings to play past " + formatTime(until)});
  }
  if (request.overview) {
    makeOverview(snapshot, zone, from, until, firings);
    std::erase_if(firings, isOthers);
  }
  const plans::FiringCosts costs(snapshot);
  const auto items = [&](json::Writer& out) {
    for (const FiringForecast& firing : firings) {
      out.object([&] {
        writeFiringForecast(out, firing);
        writeCostChange(out, costs.of(firing));
      });
    }
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    writeVerdictFields(out, found.gaps, std::ranges::none_of(firings, fallsShort));
  });
}

http::Response answerSchedules(const Call& call, const Snapshot& snapshot, std::string_view ns, std::string_view name) {
  const Index<Schedule> schedules = snapshot.all<Schedule>().seenSoFar();
  std::vector<ScheduleMessage> messages;
  for (const Schedule& schedule : schedules) {
    if (!isNamed(schedule.meta, ns, name)) continue;
    TrackedSchedule tracked = trackSchedule(schedules.share(schedule.meta.ns, schedule.meta.name),
                                            findZone(snapshot.timeZone), schedule.progress, snapshot.time);
    // The status shows each job's next firing from now on, and not one that has been missed.
    for (auto& job : tracked.progress.jobs) job.second.since = std::max(job.second.since, snapshot.time);
    messages.push_back({schedule.meta, statusOf(tracked)});
  }
  return call.answer(messages, noticesAbout(snapshot, kSchedules));
}

http::Response getSchedules(const Call& call, const ObjectListRequest& request) {
  return answerSchedules(call, call.snapshot(request.at), request.ns, "");
}

http::Response putSchedule(const Call& call, const ObjectRequest& request) {
  putObject(call, request, kSchedules);
  return answerSchedules(call, call.snapshot(), request.ns, request.name);
}

http::Response deleteSchedule(const Call& call, const ObjectRequest& request) {
  return deleteObject(call, request, kSchedules);
}

}  // namespace

Routes scheduleRoutes() {
  constexpr std::string_view kOneSchedule = "/api/v1/namespaces/{namespace}/cronhpas/{name}";
  const Access toSeeTimeline{.audience = Audience::Readers,
                             .rights = rights::toSeeSchedules(Right::Scope::Namespace),
                             .limitedView = LimitedView{"namespace name from until timeZone at limit continue"}};
  const Access toList{.audience = Audience::Readers,
                      .rights = {rights::toList(rights::kSchedules, Right::Scope::Namespace)},
                      .limitedView = LimitedView{"namespace at"}};
  const Access toPut = forObjectWriters(rights::toPut(rights::kSchedules, Right::Scope::Object));
  const Access toDelete = forObjectWriters({rights::toDelete(rights::kSchedules, Right::Scope::Object)});
  return {
      {"GET", "/api/v1/schedule", handledBy(getTimeline), toSeeTimeline},
      {"GET", "/api/v1/forecast", handledBy(getForecast), {Audience::Readers, rights::toSimulate()}},
      {"GET", "/api/v1/cronhpas", handledBy(getSchedules), toList},
      {"PUT", kOneSchedule, handledBy(putSchedule), toPut},
      {"DELETE", kOneSchedule, handledBy(deleteSchedule), toDelete},
  };
}

}  // namespace allot::api
