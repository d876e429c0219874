#include "aggregator/api/listing.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/remote/query.h"
#include "aggregator/store/series/tiers.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

history::Question questionOf(const Call& call) {
  history::Question question{call.text("node"), call.text("namespace"), call.text("workload"),
                             call.text("pod"),  call.text("container"), call.text("cgroup")};
  question.present = now();
  question.until = call.until().value_or(question.present + 1ms);
  question.from = call.time("from").value_or(question.until - 1h);
  if (question.from >= question.until) refuse("from: must be before until");
  if (const size_t slash = question.pod.find('/'); slash != std::string::npos) {
    if (!question.ns.empty() && question.ns != question.pod.substr(0, slash))
      refuse("pod: {} is not in the namespace {}", quote(question.pod), quote(question.ns));
    question.ns = question.pod.substr(0, slash);
    question.pod.erase(0, slash + 1);
  }
  if (!question.container.empty() && question.pod.empty() && question.workload.empty())
    refuse("container: needs a pod or a workload");
  if (!call.text("step").empty()) {
    question.step = within("step", [&] { return parseDuration(call.text("step")); });
    if (question.step < 1s) refuse("step: must be at least 1s");
  }
  question.reportInterval = call.service.caches.usage.reportInterval();
  history::checkSteps(question);
  return question;
}

/// The steps that begin before the file's oldest history come from the remote store, where there is one.
history::Answer readAll(Service& service, history::Question question) {
  history::Answer found;
  std::optional<history::Question> older;
  service.db.read([&](history::Database& db) {
    const Time horizon = history::readHorizons(db)[history::kHours];
    if (service.remote.read && question.from < horizon) {
      if (!question.step) question.step = history::usualStep(question.until - question.from, remote::kSpecsEvery, 1000);
      older = question;
      question.from = older->until = std::min(floorTo(horizon + *question.step - 1ms, *question.step), question.until);
    }
    found = question.from < question.until ? history::readPoints(history::StoredHistory(db), question)
                                           : history::Answer{*question.step};
    if (!older && question.from < horizon && horizon > Time() && found.points.empty())
      found.warnings.push_back({notice::kHistoryBegins, std::nullopt, "history is kept from " + formatTime(horizon)});
  });
  try {
    if (older) {
      const auto points = remote::readPoints(service.remote, *older);
      found.points.insert(found.points.begin(), points.begin(), points.end());
    }
  } catch (const Error& error) {
    found.warnings.push_back(
        {notice::kRemoteUnreadable, std::nullopt,
         fmt::format("history before {} is in the remote store, which can't be read", formatTime(older->until)),
         error.what()});
  }
  if (!found.named && found.points.empty())
    found.warnings.push_back({notice::kNothingRecorded, std::nullopt, "nothing of that name has been recorded"});
  return found;
}

}  // namespace

http::Response getHistory(const Call& call) {
  const history::Answer found = readAll(call.service, questionOf(call));
  const auto items = [&](json::Writer& out) {
    for (const history::Point& point : found.points) {
      out.object([&] {
        out.field("time", point.time);
        writeResources(out, point.resources, Detail::Supply, [&](const std::string& resource) {
          const history::Percentiles* it = lookup(point.percentiles, resource);
          out.field("p50", it == nullptr ? std::nullopt : std::optional(it->p50));
          out.field("p95", it == nullptr ? std::nullopt : std::optional(it->p95));
          out.field("p99", it == nullptr ? std::nullopt : std::optional(it->p99));
        });
      });
    }
  };
  return answer(items, found.warnings, [&](json::Writer& out) { out.field("stepSeconds", inSeconds(found.step)); });
}

}  // namespace allot::api
