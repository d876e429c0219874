#include "aggregator/controllers/scribe.h"

#include "aggregator/cluster/decode/kinds.h"
#include "aggregator/controllers/policy_status.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/writer.h"

namespace allot {

static constexpr size_t kMaxEvents = 5000, kEventsPerRound = 25;

Scribe::Scribe(const std::shared_ptr<kube::Cluster>& cluster, Caches& caches) : caches_(caches) {
  thread_ = std::jthread([this, cluster](const std::stop_token& stop) {
    kube::Client client(cluster, stop);
    Backoff backoff(30s);
    for (Duration pause{}; sleepFor(pause, stop);) {
      try {
        writeEvents(client);
        writeStatuses(client);
        backoff.reset();
        pause = 500ms;
      } catch (const Error& error) {
        if (!stop.stop_requested()) log::warning("writing status and Events: {}", error.what());
        pause = backoff.next();
      }
    }
  });
}

void Scribe::tell(Event event) {
  const std::lock_guard lock(mutex_);
  if (events_.size() == kMaxEvents) events_.pop_front();
  events_.push_back(std::move(event));
}

void Scribe::writeEvents(kube::Client& client) {
  for (size_t i = 0; i < kEventsPerRound; ++i) {
    std::unique_lock lock(mutex_);
    if (events_.empty()) return;
    const Event event = std::move(events_.front());
    events_.pop_front();
    lock.unlock();
    postEvent(client, event);
  }
}

void Scribe::writeStatuses(kube::Client& client) {
  if (caches_.snapshotOfObjects().all<Policy>().seenSoFar().empty()) return;
  const Snapshot snapshot = caches_.snapshot();
  ByName<std::string> current;
  for (const Policy& policy : snapshot.all<Policy>().seenSoFar()) {
    if (!snapshot.current()) return;
    const PolicyReport report = reportOn(snapshot, policy);
    const std::string& status = current[policy.meta.uid] = statusOf(policy, report);
    // A vendor's schema may drop fields of ours, so what comes back may never equal what was sent.
    if (status == policy.meta.status || status == written_[policy.meta.uid]) continue;

    const http::Response response = client.send({"PATCH",
                                                 pathOf(policy.meta) + "/status",
                                                 {{"content-type", "application/merge-patch+json"}},
                                                 R"({"status":)" + status + "}"});
    if (!response.ok() && response.status != 404) throw http::errorOf(response);
    for (const PolicyProblem& problem : report.problems) {
      if (contains(policy.meta.status, json::toText(problem.message))) continue;
      tell({policy.meta, policy.meta.uid + problem.message, true, "PolicyProblem", problem.message, snapshot.time});
    }
  }
  written_ = std::move(current);
}

}  // namespace allot
