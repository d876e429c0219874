#include "core/history/usage.h"

#include "aggregator/api/call.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/series/tiers.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

constexpr double kGibibyte = 1 << 30;

history::UsageQuestion questionOf(const Call& call) {
  using enum history::UsageQuestion::By;
  history::UsageQuestion question{.ns = call.text("namespace"), .node = call.text("node"), .selector = call.selector()};
  question.until = std::min(call.until().value_or(Time::max()), call.present() + 1ms);
  question.from = call.time("from").value_or(question.until - 24h * 30);
  if (question.from >= question.until) refuse("from: must be before until, and in the past");
  const std::string by = call.text("groupBy");
  if (by.starts_with("label:")) question.label = by.substr(6);
  if (question.label.empty() && !by.empty() && by != "namespace" && by != "workload" && by != "node")
    refuse("groupBy: {} must be namespace, workload, node or label:KEY", quote(by));
  question.by = !question.label.empty() ? Label : by == "workload" ? Workload : by == "node" ? Node : Namespace;
  return question;
}

std::optional<double> inUnits(const ByName<double>& hours, std::string_view resource, double unit) {
  const double* found = lookup(hours, resource);
  return found == nullptr ? std::nullopt : std::optional(*found / unit);
}

void writeConsumption(json::Writer& out, const history::Consumption& it) {
  out.field("pods", it.pods);
  out.field("podHours", inSeconds(it.placed) / 3600);
  out.field("measuredPodHours", inSeconds(it.measured) / 3600);
  out.field("requestedCoreHours", inUnits(it.requested, kCpu, 1000));
  out.field("usedCoreHours", inUnits(it.used, kCpu, 1000));
  out.field("requestedGiBHours", inUnits(it.requested, kMemory, kGibibyte));
  out.field("usedGiBHours", inUnits(it.used, kMemory, kGibibyte));
  ByName<double> others = it.requested;
  std::erase_if(others, [](const auto& entry) { return entry.first == kCpu || entry.first == kMemory; });
  out.field("otherRequestedHours", others);
}

}  // namespace

http::Response getUsage(const Call& call) {
  const auto turn = call.service.takeTurn();
  history::UsageQuestion question = questionOf(call);
  std::map<std::optional<std::string>, history::Consumption> groups;
  Notices warnings;
  call.service.db.read([&](history::Database& db) {
    const Time oldest =
        std::max(history::oldestAllocation(db).value_or(Time()), history::readHorizons(db)[history::kHours]);
    if (oldest > question.from + 1h || (oldest > question.from && call.query.contains("from")))
      warnings.push_back({notice::kHistoryBegins, std::nullopt, "requests are known only from " + formatTime(oldest)});
    question.from = std::min(std::max(question.from, history::readHorizons(db)[history::kHours]), question.until);
    addGaps(db, question.from, question.until, warnings);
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
  return answer(items, warnings, [&](json::Writer& out) {
    out.field("from", question.from);
    out.field("until", question.until);
  });
}

}  // namespace allot::api
