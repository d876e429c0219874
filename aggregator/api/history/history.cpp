#include "aggregator/api/history/history_request.h"
#include "aggregator/api/history/routes.h"
#include "aggregator/api/messages/figures.h"
#include "aggregator/api/service.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/remote/query.h"
#include "aggregator/store/series/tiers.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

constexpr int64_t kUsualRemotePoints = 1000;

struct HistoryRequest : SubjectRequest {
  using SubjectRequest::SubjectRequest;
  std::optional<Duration> step = given.parsed("step", parseDuration);
  bool everyStep = given.flag("everyStep");
};

history::Question questionInSteps(const HistoryRequest& request, Duration reportInterval) {
  history::Question question = questionOf(request);
  if (request.step && *request.step < 1s) refuse("step: must be at least 1s");
  question.step = request.step;
  question.everyStep = request.everyStep;
  question.reportInterval = reportInterval;
  history::checkSteps(question);
  return question;
}

/// Takes the steps that begin before `horizon` off `question`, and returns a question about just those.
history::Question splitOffOlderSteps(history::Question& question, Time horizon) {
  const Duration step = question.step.value_or(
      history::usualStep(question.until - question.from, remote::kSpecsEvery, kUsualRemotePoints));
  question.step = step;
  const Time firstLocalStep = floorTo(horizon + step - 1ms, step);
  history::Question older = question;
  older.until = std::min(firstLocalStep, question.until);
  question.from = older.until;
  return older;
}

void prependRemotePoints(Service& service, const history::Question& older, history::Answer& found) {
  try {
    const auto points = remote::readPoints(service.remote, older);
    found.points.insert(found.points.begin(), points.begin(), points.end());
  } catch (const Error& error) {
    // The error may show the store's address, so it is a detail, which limited callers don't get.
    found.warnings.push_back(
        {.code = notice::kRemoteUnreadable,
         .text = fmt::format("history before {} is in the remote store, which can't be read", formatTime(older.until)),
         .detail = error.what()});
  }
}

/// The steps that begin before the file's oldest history come from the remote store, if there is one.
history::Answer readAllPoints(Service& service, history::Question question) {
  history::Answer found;
  std::optional<history::Question> older;
  service.db.read([&](history::Database& db) {
    const Time horizon = history::readHorizons(db)[history::kHours];
    const bool beginsBeforeFile = question.from < horizon;
    if (beginsBeforeFile && service.remote.read) older = splitOffOlderSteps(question, horizon);
    found = question.from < question.until ? history::readPoints(history::StoredHistory(db), question)
                                           : history::Answer{*question.step};
    if (beginsBeforeFile && !older && horizon > Time() && found.points.empty()) {
      found.warnings.push_back({notice::kHistoryBegins, std::nullopt, "history is kept from " + formatTime(horizon)});
    }
  });
  if (older) prependRemotePoints(service, *older, found);
  if (!found.named && found.points.empty()) {
    found.warnings.push_back({notice::kNothingRecorded, std::nullopt, "nothing of that name has been recorded"});
  }
  return found;
}

void writePoint(json::Writer& out, const history::Point& point) {
  out.field("time", point.time);
  writeResources(out.key("resources"), point.resources, FiguresOf::Nodes, [&](const std::string& resource) {
    const history::Percentiles* known = lookup(point.percentiles, resource);
    out.field("p50", known == nullptr ? std::nullopt : std::optional(known->p50));
    out.field("p95", known == nullptr ? std::nullopt : std::optional(known->p95));
    out.field("p99", known == nullptr ? std::nullopt : std::optional(known->p99));
  });
  if (!point.cpuThrottled && !point.pressure.cpu && !point.activity.limitHits && !point.activity.cpuWaiting) return;
  out.field("cpuThrottled", point.cpuThrottled);
  out.field("pressure", point.pressure);
  out.field("activity", point.activity);
}

http::Response getHistory(const Call& call, const HistoryRequest& request) {
  const history::Answer found =
      readAllPoints(call.service, questionInSteps(request, call.service.caches.usage.reportInterval()));
  const auto items = [&](json::Writer& out) {
    for (const history::Point& point : found.points) out.object([&] { writePoint(out, point); });
  };
  return call.answer(items, found.warnings,
                     [&](json::Writer& out) { out.field("stepSeconds", inSeconds(found.step)); });
}

}  // namespace

Routes historyRoutes() {
  // A limited caller may not ask by `node` or `cgroup`, whose series hold the pods of every namespace.
  const LimitedView view{.parameters = "namespace workload pod container from until step everyStep at",
                         .needsNamespace = true};
  return {{"GET", "/api/v1/history", handledBy(getHistory), {Audience::Readers, {rights::kListPods}, view}}};
}

}  // namespace allot::api
