#include "aggregator/store/records/kills.h"

#include <algorithm>
#include <limits>

#include "aggregator/api/history/routes.h"
#include "aggregator/api/service.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

constexpr int64_t kDefaultKillLimit = 1000;
constexpr int64_t kMaxLimit = 10'000;
constexpr int64_t kStreamBatch = 200;
/// Each of `KillListing::Column` in its order, first ascending and then descending.
const std::vector<std::string> kKillOrders{"time",     "-time", "victim", "-victim", "process",
                                           "-process", "node",  "-node",  "kills",   "-kills"};

/// What the list and the stream share.
struct KillsRequest : Request {
  using Request::Request;
  history::KillFilter filter{.node = given.text("node"),
                             .ns = given.text("namespace"),
                             .pod = given.text("pod"),
                             .container = given.text("container"),
                             .kind = given.choice("kind", {"oom-kill", "eviction", "systemd-oomd"}),
                             .cause = given.choice("cause", {"limit", "node"}),
                             .from = given.time("from").value_or(Time::min()),
                             .until = given.until().value_or(Time::max())};
};

struct ListRequest : KillsRequest {
  using KillsRequest::KillsRequest;
  std::string workload = given.text("workload");
  int64_t limit = given.count("limit", 1, kMaxLimit).value_or(kDefaultKillLimit);
  /// The time in milliseconds, and the sequence number, of the oldest kill on the page before.
  std::optional<std::pair<int64_t, int64_t>> olderThan = given.parsed("continue", parseNumberPair);
  std::optional<Time> at = given.at();
  std::string sort = given.choice("sort", kKillOrders);
  bool byVictim = !given.choice("groupBy", {"victim"}).empty();
  std::optional<int64_t> offset = given.count("offset", 0, std::numeric_limits<int32_t>::max());

  bool asksForTable() const { return !sort.empty() || byVictim || offset; }
};

struct StreamRequest : KillsRequest {
  using KillsRequest::KillsRequest;
  std::optional<int64_t> after = given.count("after", 0, std::numeric_limits<int64_t>::max());
};

/// The largest users of a node are pods of any namespace, so a limited caller doesn't get them.
void redactForLimitedCaller(std::vector<history::StoredKill>& kills) {
  for (history::StoredKill& stored : kills) {
    stored.kill.largest.clear();
    stored.kill.furthestAboveRequest.reset();
  }
}

/// Which kills may be missed. Nodes that share a reason share a notice. With an empty `onlyNode`, it is about all.
Notices blindSpots(const Snapshot& snapshot, const std::string& onlyNode) {
  const auto isAskedFor = [&](const std::string& node) { return onlyNode.empty() || node == onlyNode; };
  ByName<std::vector<std::string>> nodesByReason;
  for (const auto& [node, observation] : snapshot.observations) {
    if (!isAskedFor(node)) continue;
    for (const std::string& reason : observation->measurement().notices) nodesByReason[reason].push_back(node);
    if (observation->staleAt(snapshot.time)) {
      nodesByReason["the agent is silent, so kills arrive late or only from pod status"].push_back(node);
    }
  }
  for (const auto& entry : snapshot.nodes()) {
    if (!isAskedFor(entry.first) || snapshot.observations.contains(entry.first)) continue;
    nodesByReason["no agent, so only what pod status shows: a container's last kill, and none of a child process"]
        .push_back(entry.first);
  }
  Notices notices = snapshot.notices;
  for (const auto& [reason, nodes] : nodesByReason) {
    notices.push_back({notice::kAgentBlindSpot, ObjectRef{"Node", "", nodes.front()},
                       fmt::format("{}: {}", firstAndOthers(nodes), reason)});
  }
  return notices;
}

http::Response answerKillTable(const Call& call, const ListRequest& request, const history::KillFilter& filter) {
  if (request.olderThan) refuse("continue: doesn't go with sort, groupBy or offset");
  history::KillListing listing{
      .byVictim = request.byVictim, .offset = request.offset.value_or(0), .limit = request.limit};
  if (!request.sort.empty()) {
    const auto position = std::ranges::find(kKillOrders, request.sort) - kKillOrders.begin();
    listing.order = static_cast<history::KillListing::Column>(position / 2);
    listing.descending = request.sort.starts_with('-');
  }
  history::KillTable table;
  int64_t cursor = 0;
  call.service.db.read([&](history::Database& db) {
    table = history::listKills(db, filter, listing);
    cursor = history::lastKillSequence(db);
  });
  if (call.caller.limited) redactForLimitedCaller(table.newest);

  const auto items = [&](json::Writer& out) {
    for (size_t row = 0; row < table.newest.size(); ++row) {
      out.object([&] {
        writeFields(out, table.newest[row].kill);
        if (request.byVictim) out.field("kills", table.counts[row]);
      });
    }
  };
  return call.answer(items, blindSpots(call.service.caches.snapshotOfNodes(), filter.node), [&](json::Writer& out) {
    out.field("cursor", cursor);
    out.field("total", table.total);
  });
}

http::Response getKills(const Call& call, const ListRequest& request) {
  history::KillFilter filter = request.filter;
  filter.workload = request.workload;
  if (request.asksForTable()) return answerKillTable(call, request, filter);
  int64_t beforeSequence = 0;
  if (request.olderThan) {
    filter.until = Time(Duration(request.olderThan->first));
    beforeSequence = request.olderThan->second;
  }

  std::vector<history::StoredKill> kills;
  int64_t cursor = 0;
  call.service.db.read([&](history::Database& db) {
    kills = history::newestKills(db, filter, beforeSequence, request.limit + 1);
    cursor = history::lastKillSequence(db);
  });
  std::string nextToken;
  if (std::ssize(kills) > request.limit) {
    kills.pop_back();
    nextToken = fmt::format("{}~{}", kills.back().kill.time.time_since_epoch().count(), kills.back().sequence);
  }
  std::ranges::reverse(kills);
  if (call.caller.limited) redactForLimitedCaller(kills);

  const auto items = [&](json::Writer& out) {
    for (const history::StoredKill& stored : kills) out.value(stored.kill);
  };
  return call.answer(items, blindSpots(call.service.caches.snapshotOfNodes(), filter.node), [&](json::Writer& out) {
    out.field("cursor", cursor);
    if (!nextToken.empty()) out.field("continue", nextToken);
  });
}

/// Gives the kills that have arrived since it was last called, as server-sent events.
struct KillStream {
  Service* service;
  history::KillFilter filter;
  bool limited;
  int64_t cursor;  ///< The sequence number of the last kill that was sent or passed over.

  std::string operator()() {
    std::vector<history::StoredKill> kills;
    service->db.read([&](history::Database& db) {
      kills = history::killsAfter(db, filter, cursor, kStreamBatch);
      const bool hasMore = std::ssize(kills) == kStreamBatch;
      cursor = hasMore ? kills.back().sequence : std::max(cursor, history::lastKillSequence(db));
    });
    if (limited) redactForLimitedCaller(kills);
    std::string events;
    for (const history::StoredKill& stored : kills) {
      events += fmt::format("id: {}\ndata: {}\n\n", stored.sequence, json::toText(stored.kill));
    }
    return events;
  }
};

http::Response streamKills(const Call& call, const StreamRequest& request) {
  std::optional<int64_t> after = parseInteger(http::header(call.headers, "last-event-id"));
  if (!after) after = request.after;
  int64_t last = 0;
  call.service.db.read([&](history::Database& db) { last = history::lastKillSequence(db); });
  // A cursor beyond the end comes from a database that has since been replaced, so all of this one is new.
  const int64_t cursor = after > last ? 0 : after.value_or(last);
  return {.headers = {{"content-type", "text/event-stream"}, {"x-accel-buffering", "no"}},
          .body = "retry: 1000\n\n",
          .stream = KillStream{&call.service, request.filter, call.caller.limited, cursor}};
}

}  // namespace

Routes killRoutes() {
  const LimitedView listView{
      "node namespace pod container kind cause from until workload limit continue at sort groupBy offset"};
  const LimitedView streamView{"node namespace pod container kind cause from until after"};
  return {
      {"GET", "/api/v1/ooms", handledBy(getKills), {Audience::Readers, {rights::kListPods}, listView}},
      {"GET", "/api/v1/ooms/stream", handledBy(streamKills), {Audience::Readers, {rights::kListPods}, streamView}},
  };
}

}  // namespace allot::api
