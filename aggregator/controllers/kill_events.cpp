#include "aggregator/controllers/kill_events.h"

#include "aggregator/controllers/event.h"
#include "aggregator/history/kills.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"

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
          const Kill& kill = stored.kill;
          postEvent(client, {{"Pod", kill.ns, kill.pod, kill.podUid, "v1"},
                             kill.node + kill.id,
                             true,
                             "OOMKilled",
                             describe(kill),
                             kill.time,
                             kill.container,
                             kill.node});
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
