#include "aggregator/controllers/kill_events.h"

#include "aggregator/controllers/event.h"
#include "aggregator/store/records/kills.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/value.h"

namespace allot {
namespace {

/// The API server keeps an Event for an hour, so an older kill would have none by now anyway.
constexpr Duration kOldest = 1h;
/// How far pod status may date a container's end from its kill. A crash loop's rounds are further apart.
constexpr Duration kSameKill = 5s;

std::string describe(const Kill& kill) {
  if (kill.kind == KillKind::SystemdOomd) return kill.message;
  const std::string victim = fmt::format("{}{}", kill.process.empty() ? "A process" : "Process " + kill.process,
                                         kill.container.empty() ? "" : " in container " + kill.container);
  if (kill.scope == KillScope::Node) return victim + " was OOM-killed: the node ran out of memory";
  return fmt::format("{} was OOM-killed at {} memory limit{}", victim,
                     kill.scope == KillScope::Own ? "its" : "a parent cgroup's",
                     kill.limit ? " of " + display(*kill.limit) : "");
}

/// A kill that pod status shows too is named by whichever source a replica heard first, so the last leader's Event
/// for it may have another name than ours would.
bool wasAnnounced(kube::Client& client, const Kill& kill, Time since) {
  if (kill.time >= since || std::ranges::count(kill.sources, "pod-status") == 0) return false;
  const http::Response response =
      client.send({.target = http::makeTarget(
                       fmt::format("/api/v1/namespaces/{}/events", http::escape(kill.ns)),
                       {{"fieldSelector", "source=allot,reason=OOMKilled,involvedObject.uid=" + kill.podUid}})});
  if (!response.ok()) return false;
  json::Parser parser;
  return std::ranges::any_of(parser.parse(response.body)["items"].items(), [&](const json::Value& event) {
    return event["metadata"]["creationTimestamp"].time() < floorTo(since, 1s) &&
           event["involvedObject"]["fieldPath"].text() == fmt::format("spec.containers{{{}}}", kill.container) &&
           std::chrono::abs(event["firstTimestamp"].time().value_or(Time()) - kill.time) <= kSameKill;
  });
}

}  // namespace

std::jthread announceKills(std::shared_ptr<kube::Cluster> cluster, history::Database& db) {
  return std::jthread([cluster = std::move(cluster), &db](const std::stop_token& stop) {
    kube::Client client(cluster, stop);
    Backoff backoff(30s);
    const Time started = now();
    while (sleepFor(backoff.next(), stop)) {
      try {
        std::vector<history::StoredKill> kills;
        db.transact([&] { kills = history::unannouncedKills(db, now() - kOldest); });
        for (const auto& stored : kills) {
          const Kill& kill = stored.kill;
          if (!wasAnnounced(client, kill, started)) {
            postEvent(client, {{"Pod", kill.ns, kill.pod, kill.podUid, "v1"},
                               kill.node + kill.id,
                               true,
                               "OOMKilled",
                               describe(kill),
                               kill.time,
                               kill.container,
                               kill.node});
          }
          db.transact([&] { history::markAnnounced(db, stored.sequence); });
        }
        backoff.reset();
      } catch (const Error& error) {
        if (!stop.stop_requested()) log::warning("writing Events: {}", error.what());
      }
    }
  });
}

}  // namespace allot
