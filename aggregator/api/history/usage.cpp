#include "core/history/usage.h"

#include "aggregator/api/history/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/series/tiers.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

using By = history::UsageQuestion::By;

constexpr double kMillicoresPerCore = 1000;
constexpr double kBytesPerGibibyte = 1 << 30;
constexpr double kSecondsPerHour = 3600;

struct Grouping {
  By by = By::Namespace;
  std::string label;
};

Grouping parseGrouping(const std::string& text) {
  constexpr std::string_view kLabel = "label:";
  if (text == "namespace") return {By::Namespace};
  if (text == "workload") return {By::Workload};
  if (text == "node") return {By::Node};
  if (text.starts_with(kLabel) && text != kLabel) return {By::Label, text.substr(kLabel.size())};
  refuse("{} must be namespace, workload, node or label:KEY", quote(text));
}

struct UsageRequest : Request {
  using Request::Request;
  Selector selector = given.selector();
  std::string ns = given.text("namespace");
  std::string node = given.text("node");
  Grouping grouping = given.parsed("groupBy", parseGrouping).value_or(Grouping());
  std::optional<Time> from = given.time("from");
  std::optional<Time> until = given.until();
  std::optional<Time> at = given.at();
};

history::UsageQuestion questionOf(const UsageRequest& request) {
  const Time until = std::min(request.until.value_or(Time::max()), request.at.value_or(now()) + 1ms);
  const Time from = request.from.value_or(until - 24h * 30);
  if (from >= until) refuse("from: must be before until, and in the past");
  return {from, until, request.ns, request.node, request.selector, request.grouping.by, request.grouping.label};
}

std::optional<double> inUnits(const ByName<double>& hours, std::string_view resource, double unit) {
  const double* found = lookup(hours, resource);
  return found == nullptr ? std::nullopt : std::optional(*found / unit);
}

void writeConsumption(json::Writer& out, const history::Consumption& group) {
  out.field("pods", group.pods);
  out.field("podHours", inSeconds(group.placed) / kSecondsPerHour);
  out.field("measuredPodHours", inSeconds(group.measured) / kSecondsPerHour);
  out.field("requestedCoreHours", inUnits(group.requested, kCpu, kMillicoresPerCore));
  out.field("usedCoreHours", inUnits(group.used, kCpu, kMillicoresPerCore));
  out.field("requestedGiBHours", inUnits(group.requested, kMemory, kBytesPerGibibyte));
  out.field("usedGiBHours", inUnits(group.used, kMemory, kBytesPerGibibyte));
  ByName<double> others = group.requested;
  std::erase_if(others, [](const auto& entry) { return entry.first == kCpu || entry.first == kMemory; });
  out.field("otherRequestedHours", others);
}

http::Response getUsage(const Call& call, const UsageRequest& request) {
  const auto slot = call.service.takeSlot();
  history::UsageQuestion question = questionOf(request);
  std::map<std::optional<std::string>, history::Consumption> groups;
  Notices notices;
  call.service.db.read([&](history::Database& db) {
    const Time horizon = history::readHorizons(db)[history::kHours];
    const Time oldest = std::max(history::oldestAllocation(db).value_or(Time()), horizon);
    // The default range is as long as the default retention, so a full history may fall just short of it.
    const Duration tolerance = request.from ? Duration() : Duration(1h);
    if (oldest > question.from + tolerance) {
      notices.push_back({notice::kHistoryBegins, std::nullopt, "requests are known only from " + formatTime(oldest)});
    }
    question.from = std::clamp(horizon, question.from, question.until);
    addGaps(db, question.from, question.until, notices);
    groups = history::readUsage(history::StoredHistory(db), question);
  });

  const auto items = [&](json::Writer& out) {
    for (const auto& group : groups) {
      out.object([&] {
        out.field("name", group.first);
        writeConsumption(out, group.second);
      });
    }
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    out.field("from", question.from);
    out.field("until", question.until);
  });
}

}  // namespace

Routes usageRoutes() {
  const LimitedView view{.parameters = "labelSelector namespace node groupBy from until at", .needsNamespace = true};
  return {{"GET", "/api/v1/usage", handledBy(getUsage), {Audience::Readers, {rights::kListPods}, view}}};
}

}  // namespace allot::api
