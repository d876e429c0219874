#include "aggregator/controllers/events.h"

#include "aggregator/history/kills.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

/// The API server keeps an Event for an hour, so an older kill would have none by now anyway.
constexpr Duration kOldest = 1h;

std::string describe(const Kill& kill) {
  if (kill.kind == KillKind::SystemdOomd) return kill.message;
  const std::string victim = fmt::format("{}{}", kill.process.empty() ? "A process" : "Process " + kill.process,
                                         kill.container.empty() ? "" : " in container " + kill.container);
  if (kill.scope == KillScope::Node) return victim + " was OOM-killed: the node ran out of memory";
  return fmt::format("{} was OOM-killed at {} memory limit{}", victim,
                     kill.scope == KillScope::Own ? "its" : "a parent cgroup's",
                     kill.limit ? " of " + display(*kill.limit) : "");
}

/// The name comes from the kill, so that a second try after a crash makes no second Event.
std::string eventFor(const Kill& kill) {
  return json::objectText([&](json::Writer& out) {
    out.key("metadata").object([&] {
      out.field("name", fmt::format("allot-oom.{:x}", std::hash<std::string>()(kill.node + kill.id)));
    });
    out.key("involvedObject").object([&] {
      out.field("apiVersion", "v1");
      out.field("kind", "Pod");
      out.field("namespace", kill.ns);
      out.field("name", kill.pod);
      out.field("uid", kill.podUid);
      if (!kill.container.empty()) out.field("fieldPath", fmt::format("spec.containers{{{}}}", kill.container));
    });
    out.field("type", "Warning");
    out.field("reason", "OOMKilled");
    out.field("message", describe(kill));
    out.field("source", ByName<std::string>{{"component", "allot"}, {"host", kill.node}});
    out.field("firstTimestamp", floorTo(kill.time, 1s));
    out.field("lastTimestamp", floorTo(kill.time, 1s));
    out.field("count", 1);
  });
}

void announce(kube::Client& client, const Kill& kill) {
  const http::Response response = client.send({"POST",
                                               fmt::format("/api/v1/namespaces/{}/events", http::escape(kill.ns)),
                                               {{"content-type", "application/json"}},
                                               eventFor(kill)});
  if (response.ok() || response.status == 409) return;
  if (response.status >= 500 || response.status == 401 || response.status == 429) throw http::errorOf(response);
  // Such as a namespace that is being deleted: trying again would hold up the others.
  log::warning("no Event for the kill in {}/{}: {}", kill.ns, kill.pod, http::errorOf(response).what());
}

}  // namespace

std::jthread announceKills(std::shared_ptr<kube::Cluster> cluster, history::Database& db) {
  return std::jthread([cluster = std::move(cluster), &db](const std::stop_token& stop) {
    kube::Client client(cluster, stop);
    Backoff backoff(30s);
    while (sleepFor(backoff.next(), stop)) {
      try {
        std::vector<history::StoredKill> kills;
        db.transact([&] { kills = history::unannouncedKills(db, now() - kOldest); });
        for (const auto& stored : kills) {
          announce(client, stored.kill);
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
