#include <algorithm>
#include <limits>
#include <set>
#include <tuple>
#include <variant>

#include "aggregator/api/history/routes.h"
#include "aggregator/api/service.h"
#include "core/findings/checks/list.h"
#include "core/model/kinds/builtin.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

constexpr int64_t kMaxClosed = 10'000;

Severity severityOrInfo(const std::string& name) { return name.empty() ? Severity::Info : parseSeverity(name); }

/// A finding's place in the list. Open findings come first, then the most severe, and then the last to close.
struct FindingPosition {
  std::optional<Time> closed;
  Severity severity = Severity::Info;
  std::string key;

  bool operator<(const FindingPosition& other) const {
    return std::tuple(closed.has_value(), other.severity, other.closed, std::string_view(key)) <
           std::tuple(other.closed.has_value(), severity, closed, std::string_view(other.key));
  }
};

FindingPosition positionOf(const history::Episode& episode) {
  return {episode.closed, episode.finding.severity, keyOf(episode.finding.type, episode.finding.subject)};
}

/// CLOSED~SEVERITY~KEY, with numbers for the first two. An open finding has -1 as the first.
std::string formatFindingToken(const FindingPosition& last) {
  return fmt::format("{}~{}~{}", last.closed ? last.closed->time_since_epoch().count() : -1,
                     static_cast<int>(last.severity), last.key);
}

FindingPosition parseFindingToken(std::string_view token) {
  const size_t first = token.find('~');
  const size_t second = first == std::string_view::npos ? first : token.find('~', first + 1);
  if (second == std::string_view::npos) refuseToken(token);
  const std::optional<int64_t> closed = parseInteger(token.substr(0, first));
  const std::optional<int64_t> severity = parseInteger(token.substr(first + 1, second - first - 1));
  if (!closed || !severity || *severity < 0 || *severity > static_cast<int>(Severity::Critical)) refuseToken(token);
  return {*closed < 0 ? std::nullopt : std::optional(Time(Duration(*closed))), static_cast<Severity>(*severity),
          std::string(token.substr(second + 1))};
}

struct FindingsRequest : Request {
  using Request::Request;
  std::vector<std::string> nodes = given.texts("node");
  std::string ns = given.text("namespace");
  std::string workload = given.text("workload");
  std::vector<std::string> types = given.choices("type", namesOfFindingTypes());
  Severity minSeverity = severityOrInfo(given.choice("severity", {"info", "warning", "critical"}));
  std::string state = given.choice("state", {"open", "accepted", "closed", "all"});
  Time from = given.time("from").value_or(Time::min());
  Time until = given.until().value_or(Time::max());
  std::optional<int64_t> limit = given.count("limit", 1, std::numeric_limits<int32_t>::max());
  std::optional<FindingPosition> after = given.parsed("continue", parseFindingToken);
  std::optional<Time> at = given.at();
  std::string groupBy = given.choice("groupBy", {"object", "type"});
  std::optional<int64_t> offset = given.count("offset", 0, std::numeric_limits<int32_t>::max());
};

bool knowsNamespace(const Snapshot& snapshot, const std::string& ns) {
  if (!snapshot.podsIn(ns).empty() || snapshot.kindNamed(Namespace::kKind).find("", ns) != nullptr) return true;
  return std::ranges::any_of(*snapshot.kinds, [&](const auto& entry) {
    const KindSnapshot& kind = *entry.second;
    const auto isInNamespace = [&](const ObjectPtr& object) { return object->meta.ns == ns; };
    return !kind.inNamespace(ns).empty() || std::ranges::any_of(kind.invalid, isInNamespace);
  });
}

/// A misspelt node or namespace has no findings either. It is no error, because one that is gone may have closed ones.
void noteUnknownSubjects(const Snapshot& snapshot, const FindingsRequest& request, Notices& notices) {
  if (!request.ns.empty() && !knowsNamespace(snapshot, request.ns)) {
    notices.push_back(
        {notice::kChecksSkipped, std::nullopt,
         fmt::format("there is nothing in a namespace {}, so nothing was checked there", quote(request.ns))});
  }
  for (const std::string& name : request.nodes) {
    if (snapshot.node(name) != nullptr || snapshot.observations.contains(name) || !snapshot.podsOn(name).empty())
      continue;
    notices.push_back({notice::kChecksSkipped, std::nullopt,
                       fmt::format("there is no node {}, so nothing was checked there", quote(name))});
  }
}

bool passesFilter(std::string_view value, const std::vector<std::string>& wanted) {
  return wanted.empty() || std::ranges::find(wanted, value) != wanted.end();
}

bool isAskedFor(const history::Episode& episode, const FindingsRequest& request) {
  const Finding& finding = episode.finding;
  if (finding.severity < request.minSeverity || episode.opened >= request.until) return false;
  if (!request.ns.empty() && finding.subject.ns != request.ns) return false;
  const size_t slash = episode.workload.find('/');
  if (!isWorkload(episode.workload.substr(0, slash), episode.workload.substr(slash + 1), request.workload))
    return false;
  return passesFilter(finding.subject.node, request.nodes) && passesFilter(finding.type, request.types);
}

bool isVisibleTo(const Caller& caller, const Finding& finding) {
  return !caller.limited || isVisibleInOwnNamespace(finding.type);
}

std::vector<history::Episode> openNow(const Call& call, const FindingsRequest& request, Notices& notices) {
  const Snapshot snapshot = call.snapshot();
  notices = snapshot.notices;
  noteUnknownSubjects(snapshot, request, notices);
  call.service.findings.update(snapshot);
  const std::vector<std::string> allTypes{""};
  for (const std::string& type : request.types.empty() ? allTypes : request.types) {
    for (Notice& skipped : call.service.findings.notices(type)) addOnce(notices, std::move(skipped));
  }
  return call.service.findings.open([&](const history::Episode& episode) {
    return isAskedFor(episode, request) && isVisibleTo(call.caller, episode.finding);
  });
}

std::vector<history::Episode> openAt(const Call& call, const FindingsRequest& request, Time at, Notices& notices) {
  std::vector<history::Episode> episodes;
  call.service.db.read([&](history::Database& db) {
    checkRecorded(db, at);
    addGaps(db, at, at, notices);
    episodes = history::episodesAt(db, at);
  });
  std::erase_if(episodes, [&](const history::Episode& episode) {
    return !isAskedFor(episode, request) || !isVisibleTo(call.caller, episode.finding);
  });
  for (history::Episode& episode : episodes) episode.closed.reset();
  return episodes;
}

/// The same filters as `isAskedFor` and `isVisibleTo`, so that the cap counts only the findings that are asked for.
std::vector<history::Episode> closedInRange(const Call& call, const FindingsRequest& request, Notices& notices) {
  history::EpisodeFilter filter{request.from, request.until, request.at.value_or(Time::max()),
                                request.ns,   request.nodes, request.types};
  filter.workload = request.workload;
  for (const Severity severity : {Severity::Info, Severity::Warning, Severity::Critical}) {
    if (severity >= request.minSeverity) filter.severities.emplace_back(nameOf(severity));
  }
  if (call.caller.limited) {
    if (filter.types.empty()) filter.types = namesOfFindingTypes();
    std::erase_if(filter.types, [](const std::string& type) { return !isVisibleInOwnNamespace(type); });
    if (filter.types.empty()) return {};
  }

  std::vector<history::Episode> closed;
  call.service.db.read([&](history::Database& db) { closed = history::closedEpisodes(db, filter, kMaxClosed + 1); });
  if (std::ssize(closed) > kMaxClosed) {
    closed.pop_back();
    notices.push_back({notice::kTruncated, std::nullopt,
                       fmt::format("only the last {} closed findings were read: narrow the range", kMaxClosed)});
  }
  return closed;
}

void writeEpisode(json::Writer& out, const history::Episode& episode, const Caller& caller) {
  Finding finding = episode.finding;
  if (caller.limited) finding.evidence.erase(std::string(kNeighboursEvidence));
  out.field("type", finding.type);
  out.field("severity", nameOf(finding.severity));
  out.field("object", finding.subject.object);
  out.fieldOrNull("node", finding.subject.node);
  out.fieldOrNull("namespace", finding.subject.ns);
  out.fieldOrNull("container", finding.subject.container);
  out.fieldOrNull("workload", episode.workload);
  out.field("message", messageWithNeighbours(finding));
  out.field("advice", finding.advice);
  out.key("evidence").object([&] {
    for (const auto& entry : finding.evidence) {
      std::visit([&](const auto& fact) { out.field(entry.first, fact); }, entry.second);
    }
  });
  out.field("opened", episode.opened);
  out.field("closed", episode.closed);
  if (!episode.accepted) return out.key("accepted").null();
  out.key("accepted").object([&] {
    const bool isOfCluster = !contains(episode.accepted->by, "/" + finding.subject.ns);
    out.field("by", episode.accepted->by);
    out.fieldOrNull("reason", caller.limited && isOfCluster ? "" : episode.accepted->reason);
    out.field("until", episode.accepted->until);
  });
}

struct FindingsPage {
  std::vector<const history::Episode*> episodes;
  std::string nextToken;  ///< Empty on the last page.
};

using PlacedEpisodes = std::vector<std::pair<FindingPosition, const history::Episode*>>;

/// Each object's findings follow its worst one.
void gatherByObject(PlacedEpisodes& sorted) {
  ByName<size_t> ranks;
  for (const auto& entry : sorted) ranks.emplace(entry.second->finding.subject.object, ranks.size());
  const auto rankOf = [&](const auto& entry) { return ranks.at(entry.second->finding.subject.object); };
  std::stable_sort(sorted.begin(), sorted.end(), [&](const auto& a, const auto& b) { return rankOf(a) < rankOf(b); });
}

void keepWorstOfEachType(PlacedEpisodes& sorted) {
  std::set<std::string_view> seen;
  PlacedEpisodes worst;
  for (auto& entry : sorted) {
    if (seen.insert(entry.second->finding.type).second) worst.push_back(std::move(entry));
  }
  sorted = std::move(worst);
}

FindingsPage pageOf(const std::vector<history::Episode>& episodes, const FindingsRequest& request) {
  PlacedEpisodes sorted;
  for (const history::Episode& episode : episodes) {
    FindingPosition position = positionOf(episode);
    if (!request.after || *request.after < position) sorted.emplace_back(std::move(position), &episode);
  }
  std::ranges::sort(sorted, [](const auto& a, const auto& b) { return a.first < b.first; });
  if (request.groupBy == "object") gatherByObject(sorted);
  if (request.groupBy == "type") keepWorstOfEachType(sorted);
  sorted.erase(sorted.begin(), sorted.begin() + std::min(request.offset.value_or(0), std::ssize(sorted)));
  FindingsPage page;
  if (request.limit && std::ssize(sorted) > *request.limit) {
    sorted.resize(static_cast<size_t>(*request.limit));
    if (request.groupBy.empty()) page.nextToken = formatFindingToken(sorted.back().first);
  }
  for (const auto& entry : sorted) page.episodes.push_back(entry.second);
  return page;
}

void writeTotals(json::Writer& out, const std::vector<history::Episode>& episodes) {
  ByName<int64_t> byType, bySeverity;
  for (const history::Episode& episode : episodes) {
    ++byType[std::string(episode.finding.type)];
    ++bySeverity[std::string(nameOf(episode.finding.severity))];
  }
  out.field("total", std::ssize(episodes));
  out.field("totalByType", byType);
  out.field("totalBySeverity", bySeverity);
}

http::Response getFindings(const Call& call, const FindingsRequest& request) {
  if (!request.groupBy.empty() && request.after) refuse("continue: doesn't go with groupBy; use offset");
  Notices notices;
  // This runs even for state=closed, because it closes the findings that have just ended.
  std::vector<history::Episode> episodes =
      request.at ? openAt(call, request, *request.at, notices) : openNow(call, request, notices);
  const auto isAccepted = [](const history::Episode& episode) { return episode.accepted.has_value(); };
  const int64_t accepted = std::ranges::count_if(episodes, isAccepted);
  if (request.state != "all")
    std::erase_if(episodes, [&](const history::Episode& it) {
      return request.state == "closed" || isAccepted(it) != (request.state == "accepted");
    });
  if (request.state == "closed" || request.state == "all")
    std::ranges::move(closedInRange(call, request, notices), std::back_inserter(episodes));

  const FindingsPage page = pageOf(episodes, request);
  const auto items = [&](json::Writer& out) {
    for (const history::Episode* episode : page.episodes) out.object([&] { writeEpisode(out, *episode, call.caller); });
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    out.field("accepted", accepted);
    if (!page.nextToken.empty()) out.field("continue", page.nextToken);
    if (request.offset || !request.groupBy.empty()) writeTotals(out, episodes);
  });
}

}  // namespace

Routes findingRoutes() {
  const Access access{
      .audience = Audience::Readers,
      .rights = {rights::kListPods},
      .limitedView =
          LimitedView{
              .parameters = "node namespace workload type severity state from until limit continue at groupBy offset",
              .needsNamespace = true},
      .fullViewRights = rights::toSimulate()};
  return {{"GET", "/api/v1/findings", handledBy(getFindings), access}};
}

}  // namespace allot::api
