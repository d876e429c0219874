#include <algorithm>
#include <variant>

#include "aggregator/api/history/routes.h"
#include "aggregator/api/service.h"
#include "core/findings/checks/list.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

constexpr int64_t kMaxClosed = 10'000;

struct FindingsRequest : Request {
  using Request::Request;
  std::string node = given.text("node");
  std::string ns = given.text("namespace");
  std::string type = given.text("type");
  Severity minSeverity = given.parsed("severity", parseSeverity).value_or(Severity::Info);
  std::string state = given.choice("state", {"open", "closed", "all"});
  Time from = given.time("from").value_or(Time::min());
  Time until = given.until().value_or(Time::max());
  std::optional<Time> at = given.at();
};

std::vector<history::Episode> openNow(const Call& call, std::string_view type, Notices& notices) {
  const Snapshot snapshot = call.snapshot();
  notices = snapshot.notices;
  std::vector<history::Episode> episodes = call.service.findings.update(snapshot);
  for (Notice& skipped : call.service.findings.notices(type)) notices.push_back(std::move(skipped));
  return episodes;
}

std::vector<history::Episode> openAt(const Call& call, Time at, Notices& notices) {
  std::vector<history::Episode> episodes;
  call.service.db.read([&](history::Database& db) {
    checkRecorded(db, at);
    addGaps(db, at, at, notices);
    episodes = history::episodesAt(db, at);
  });
  for (history::Episode& episode : episodes) episode.closed.reset();
  return episodes;
}

void addClosed(const Call& call, const FindingsRequest& request, std::vector<history::Episode>& episodes,
               Notices& notices) {
  std::vector<history::Episode> closed;
  call.service.db.read(
      [&](history::Database& db) { closed = history::closedEpisodes(db, request.from, request.until, kMaxClosed); });
  if (std::ssize(closed) == kMaxClosed) {
    notices.push_back({notice::kTruncated, std::nullopt,
                       fmt::format("only the last {} closed findings were read: narrow the range", kMaxClosed)});
  }
  for (history::Episode& episode : closed) {
    if (episode.closed <= request.at.value_or(Time::max())) episodes.push_back(std::move(episode));
  }
}

bool isAskedFor(const history::Episode& episode, const FindingsRequest& request) {
  const Finding& finding = episode.finding;
  if (finding.severity < request.minSeverity || episode.opened >= request.until) return false;
  if (!request.ns.empty() && finding.subject.ns != request.ns) return false;
  if (!request.node.empty() && finding.subject.node != request.node) return false;
  return request.type.empty() || finding.type == request.type;
}

bool isVisibleTo(const Caller& caller, const Finding& finding) {
  return !caller.limited || isVisibleInOwnNamespace(finding.type);
}

void writeEpisode(json::Writer& out, const history::Episode& episode) {
  const Finding& finding = episode.finding;
  out.field("type", finding.type);
  out.field("severity", nameOf(finding.severity));
  out.field("object", finding.subject.object);
  out.fieldOrNull("node", finding.subject.node);
  out.fieldOrNull("namespace", finding.subject.ns);
  out.fieldOrNull("container", finding.subject.container);
  out.field("message", finding.message);
  out.field("advice", finding.advice);
  out.key("evidence").object([&] {
    for (const auto& entry : finding.evidence) {
      std::visit([&](const auto& fact) { out.field(entry.first, fact); }, entry.second);
    }
  });
  out.field("opened", episode.opened);
  out.field("closed", episode.closed);
}

http::Response getFindings(const Call& call, const FindingsRequest& request) {
  Notices notices;
  // This runs even for state=closed, because it closes the findings that have just ended.
  std::vector<history::Episode> episodes =
      request.at ? openAt(call, *request.at, notices) : openNow(call, request.type, notices);
  if (request.state == "closed") episodes.clear();
  if (request.state == "closed" || request.state == "all") addClosed(call, request, episodes, notices);

  std::erase_if(episodes, [&](const history::Episode& episode) {
    return !isAskedFor(episode, request) || !isVisibleTo(call.caller, episode.finding);
  });
  // Open findings come first, and then the most severe.
  std::ranges::stable_sort(episodes, std::greater(), [](const history::Episode& episode) {
    return std::pair(!episode.closed, episode.finding.severity);
  });
  const auto items = [&](json::Writer& out) {
    for (const history::Episode& episode : episodes) out.object([&] { writeEpisode(out, episode); });
  };
  return call.answer(items, std::move(notices));
}

}  // namespace

Routes findingRoutes() {
  const Access access{.audience = Audience::Readers,
                      .rights = {rights::kListPods},
                      .limitedView = LimitedView{.parameters = "node namespace type severity state from until at",
                                                 .needsNamespace = true},
                      .fullViewRights = rights::toSimulate()};
  return {{"GET", "/api/v1/findings", handledBy(getFindings), access}};
}

}  // namespace allot::api
