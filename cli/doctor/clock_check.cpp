#include "cli/doctor/checks.h"
#include "cli/doctor/examined.h"
#include "core/model/notice_codes.h"
#include "shared/http/date.h"

namespace allot::cli {
namespace {

/// As much as the aggregator allows an agent.
constexpr Duration kTolerableOffset = 30s;
constexpr const char* kSynchronize = "Keep that machine's clock with NTP, such as by chrony or systemd-timesyncd.";

/// How far a clock is ahead of this machine's.
struct ClockOffset {
  Duration ahead{};
  Duration margin{};
};

ClockOffset offsetOf(const std::string& server, const std::function<http::Response()>& ask) {
  const Time sent = now();
  const std::optional<Time> date = http::parseDate(http::header(ask().headers, "date"));
  if (!date) fail(Fault::Unreachable, "{} doesn't tell its time", server);
  return {.ahead = *date - sent, .margin = now() - sent + 1s};
}

Diagnosis diagnoseAggregatorsClock(Examined& examined, Replica& replica) {
  const ClockOffset aggregator = offsetOf(
      "the aggregator", [&] { return replica.connection->send({.target = "/healthz"}, http::kClientTimeout); });
  ClockOffset reference;
  if (examined.cluster)
    reference = offsetOf("the API server", [&] { return examined.apiServer().send({.target = "/version"}); });
  const std::string_view other = examined.cluster ? "the API server's" : "this machine's";
  const Duration ahead = aggregator.ahead - reference.ahead;
  if (std::chrono::abs(ahead) <= kTolerableOffset + aggregator.margin + reference.margin)
    return Diagnosis::ok(fmt::format("the aggregator's agrees with {}", other));
  return Diagnosis::fault(fmt::format("the aggregator's is {} {} {}, so schedules may fire at the wrong time",
                                      formatDuration(std::chrono::round<std::chrono::seconds>(std::chrono::abs(ahead))),
                                      ahead > 0s ? "ahead of" : "behind", other),
                          kSynchronize);
}

}  // namespace

void checkClocks(Examined& examined, Replica& replica, Diagnoses& found) {
  found.push_back(diagnoseAggregatorsClock(examined, replica));
  for (const json::Value& jump : replica.notices(notice::kClockJumped))
    found.push_back(Diagnosis::fault(jump["text"].string(), kSynchronize));
  const std::vector<json::Value> skewed = replica.notices(notice::kClockSkew);
  if (skewed.empty()) {
    found.push_back(Diagnosis::ok("no agent's is off"));
    return;
  }
  const std::string others = skewed.size() == 1 ? "" : fmt::format("; so are those of {} more", skewed.size() - 1);
  found.push_back(Diagnosis::fault(skewed.front()["text"].string() + others, kSynchronize));
}

}  // namespace allot::cli
