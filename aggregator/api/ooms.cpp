#include <algorithm>
#include <limits>

#include "aggregator/api/call.h"
#include "aggregator/store/records/kills.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

constexpr int64_t kUsualLimit = 1000, kLargestLimit = 10'000;

history::KillFilter filterOf(const Call& call) {
  return {call.text("node"),
          call.text("namespace"),
          call.text("pod"),
          call.text("container"),
          call.choice("kind", {"oom-kill", "eviction", "systemd-oomd"}),
          call.choice("cause", {"limit", "node"}),
          call.time("from").value_or(Time::min()),
          call.until().value_or(Time::max()),
          call.text("workload")};
}

/// What can be missed, with each reason given once however many nodes share it.
Notices blindSpots(const Snapshot& snapshot, const std::string& only) {
  ByName<std::vector<std::string>> nodes;
  for (const auto& [name, observation] : snapshot.observations) {
    if (!only.empty() && name != only) continue;
    for (const auto& notice : observation->measurement().notices) nodes[notice].push_back(name);
    if (observation->staleAt(snapshot.time))
      nodes["the agent is silent, so kills arrive late or only from pod status"].push_back(name);
  }
  for (const auto& entry : snapshot.nodes()) {
    if (snapshot.observations.contains(entry.first) || (!only.empty() && entry.first != only)) continue;
    nodes["no agent, so only what pod status shows: a container's last kill, and none of a child process"].push_back(
        entry.first);
  }
  Notices warnings = snapshot.notices;
  for (const auto& [text, names] : nodes) {
    warnings.push_back({notice::kAgentBlindSpot, ObjectRef{"Node", "", names.front()},
                        fmt::format("{}{}: {}", names.front(),
                                    names.size() > 1 ? " and " + counted(std::ssize(names) - 1, "other") : "", text)});
  }
  return warnings;
}

}  // namespace

http::Response getOoms(const Call& call) {
  history::KillFilter filter = filterOf(call);
  const int64_t limit = call.count("limit", 1, kLargestLimit).value_or(kUsualLimit);
  int64_t before = 0;
  if (const std::string token = call.text("continue"); !token.empty()) {  // MILLISECONDS~SEQUENCE
    const auto time = parseInteger(token.substr(0, token.find('~'))),
               sequence = parseInteger(between(token, "~", "\n").value_or(""));
    if (!time || !sequence) refuse("continue: {} is not a token from an earlier page", quote(token));
    filter.until = Time(Duration(*time));
    before = *sequence;
  }
  std::vector<history::StoredKill> kills;
  int64_t cursor = 0;
  call.service.db.read([&](history::Database& db) {
    kills = history::newestKills(db, filter, before, limit + 1);
    cursor = history::lastKillSequence(db);
  });
  std::string next;
  if (std::ssize(kills) > limit) {
    kills.pop_back();
    next = fmt::format("{}~{}", kills.back().kill.time.time_since_epoch().count(), kills.back().sequence);
  }
  std::ranges::reverse(kills);
  const auto items = [&](json::Writer& out) {
    for (const auto& stored : kills) out.value(stored.kill);
  };
  return answer(items, blindSpots(call.service.caches.snapshotOfNodes(), filter.node), [&](json::Writer& out) {
    out.field("cursor", cursor);
    if (!next.empty()) out.field("continue", next);
  });
}

http::Response streamOoms(const Call& call) {
  history::Database& db = call.service.db;
  auto after = parseInteger(http::header(call.request.headers, "last-event-id"));
  if (!after) after = call.count("after", 0, std::numeric_limits<int64_t>::max());
  int64_t last = 0;
  db.read([&](history::Database& reader) { last = history::lastKillSequence(reader); });
  // A cursor from beyond the end is from a database that has been replaced.
  const int64_t start = after > last ? 0 : after.value_or(last);

  const auto poll = [&db, filter = filterOf(call), cursor = std::make_shared<int64_t>(start)] {
    constexpr int64_t kBatch = 200;
    std::string events;
    db.read([&](history::Database& reader) {
      const auto kills = history::killsAfter(reader, filter, *cursor, kBatch);
      for (const auto& stored : kills)
        events += fmt::format("id: {}\ndata: {}\n\n", stored.sequence, json::toText(stored.kill));
      *cursor =
          std::ssize(kills) == kBatch ? kills.back().sequence : std::max(*cursor, history::lastKillSequence(reader));
    });
    return events;
  };
  return {.headers = {{"content-type", "text/event-stream"}, {"x-accel-buffering", "no"}},
          .body = "retry: 1000\n\n",
          .stream = poll};
}

}  // namespace allot::api
