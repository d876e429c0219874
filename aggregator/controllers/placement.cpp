#include "aggregator/controllers/placement.h"

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/kinds.h"
#include "aggregator/controllers/patches.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/value.h"

namespace allot {
namespace {

using history::PodDecision;

constexpr size_t kBatch = 128;
constexpr Duration kLongestLag = 10s, kPassOverFor = 5min;
constexpr Duration kFirstPause = 30s, kLongestPause = 30min;

PodDecision describe(const Pod& pod, const Decision& decision, std::string action, std::string message, Time time) {
  if (!decision.steps.empty()) message += ": " + join(decision.steps, "; ");
  if (decision.subset && !decision.node) message += " (" + formatReasons(decision.reasons) + ")";
  return {time,
          std::move(action),
          pod.ns,
          pod.name,
          pod.uid,
          decision.policy == nullptr ? "" : decision.policy->meta.name,
          std::string(decision.subsetName()),
          "",
          std::move(message),
          decision.reasons,
          pod.scheduling.created};
}

PodDecision describe(const PlacementActions::Release& release, Time time) {
  const Decision& decision = release.decision;
  if (!decision.subset) return describe(*release.pod, decision, "lifted", "No policy selects it any more", time);
  PodDecision described =
      describe(*release.pod, decision, decision.node ? "placed" : "waiting",
               fmt::format("{} subset {} of ResourcePolicy {}", decision.node ? "Goes to" : "Waits for",
                           decision.subsetName(), decision.policy->meta.name),
               time);
  described.node = release.node;
  return described;
}

Event eventOf(const Pod& pod, const PodDecision& decision) {
  std::string reason = "Subset" + decision.action;
  reason[6] = static_cast<char>(std::toupper(reason[6]));
  return {metaOf(pod), pod.uid + decision.message, decision.action != "placed" && decision.action != "lifted",
          reason,      decision.message,           decision.time};
}

PodPtr leaving(Pod pod) {
  pod.terminating = true;
  return std::make_shared<const Pod>(std::move(pod));
}

PodPtr podIn(const std::string& body) {
  json::Parser parser;
  return std::make_shared<const Pod>(readPod(parser.parse(body)));
}

}  // namespace

PlacementController::PlacementController(std::shared_ptr<kube::Cluster> cluster, Caches& caches, history::Database& db,
                                         Options options)
    : cluster_(std::move(cluster)),
      caches_(caches),
      db_(db),
      options_(options),
      scribe_(cluster_, caches),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

bool PlacementController::keepsUp() const { return std::chrono::steady_clock::now() - caughtUp_.load() < kLongestLag; }

void PlacementController::run(const std::stop_token& stop) {
  clients_.emplace(cluster_, stop);
  Backoff backoff(5s);
  std::string lastFailure;
  for (uint64_t seen = 0; !stop.stop_requested();) {
    try {
      const auto began = std::chrono::steady_clock::now();
      seen = caches_.changes.await(seen, 0s);
      if (pass()) continue;
      backoff.reset();
      lastFailure.clear();
      // Changes gather meanwhile, which on a large cluster keeps this from taking a whole core.
      sleepFor(std::clamp(std::chrono::round<Duration>(std::chrono::steady_clock::now() - began), 5ms, 200ms), stop);
      caches_.changes.await(seen, 500ms);
    } catch (const std::exception& error) {
      if (!stop.stop_requested() && std::exchange(lastFailure, error.what()) != error.what())
        log::warning("placing pods: {}", error.what());
      sleepFor(backoff.next(), stop);
    }
  }
}

Snapshot PlacementController::withOwnWrites(Snapshot snapshot) {
  if (written_.empty()) return snapshot;
  std::vector<PodPtr> pods = snapshot.pods();
  ByName<Written> unseen;
  for (PodPtr& pod : pods) {
    Written* written = lookup(written_, pod->uid);
    if (written == nullptr) continue;
    // A gate can't come back, so a pod that the watch still shows with ours is from before our release.
    if (!pod->gated() && std::ranges::count(written->before, pod->scheduling.resourceVersion) == 0) continue;
    if (written->pod && written->pod->gated() && !written->pod->terminating) written->pod = nullptr;
    if (!written->pod) {
      const http::Response response = clients_->any().send({.target = pathOf(*pod)});
      if (!response.ok() && response.status != 404) throw http::errorOf(response);
      written->pod = response.ok() ? podIn(response.body) : nullptr;
      if (!written->pod || written->pod->uid != pod->uid) written->pod = leaving(*pod);
    }
    unseen[pod->uid] = *written;
    pod = written->pod;
  }
  written_ = std::move(unseen);
  snapshot.setPods(std::move(pods));
  return snapshot;
}

bool PlacementController::pass() {
  const Snapshot snapshot = withOwnWrites(caches_.snapshot());
  if (!snapshot.all<Policy>().ifComplete() || !snapshot.current()) {
    caughtUp_ = std::chrono::steady_clock::time_point();
    return false;
  }
  std::erase_if(passedOver_, [&](const auto& entry) { return entry.second < snapshot.time; });
  std::set<std::string> passedOver;
  for (const auto& entry : passedOver_) passedOver.insert(entry.first);
  const size_t batch = kBatch + refused_.size();
  const PlacementActions orders = placementActionsFor(snapshot, std::move(passedOver), batch);
  for (const auto& subset : orders.passedOver) passedOver_.emplace(subset, snapshot.time + kPassOverFor);

  std::vector<Write> writes;
  for (const auto& release : orders.releases)
    writes.push_back({release.pod, releaseRequest(release, snapshot.time), describe(release, snapshot.time)});
  for (const auto& [pod, cost] : orders.costs) {
    if (writes.size() < kBatch) writes.push_back({pod, costRequest(*pod, cost)});
  }
  // Until the webhook gates again, a replacement would slip through.
  if (options_.replace && writes.empty() && keepsUp()) addReplacements(orders, snapshot.time, writes);
  std::erase_if(refused_,
                [&](const auto& entry) { return std::chrono::abs(snapshot.time - entry.second) > kFirstPause; });
  std::erase_if(writes, [&](const Write& write) { return refused_.contains(write.pod->uid); });
  noteHeld(orders, snapshot.time);
  if (writes.empty()) {
    caughtUp_ = std::chrono::steady_clock::now();
    return false;
  }
  // Stored first, so that a crash can't leave a pod placed without its reasons.
  record([&] {
    for (const Write& write : writes) {
      if (write.decision) history::saveDecision(db_, *write.decision);
    }
  });
  sendAll(writes);
  settle(writes);
  const bool backlog = orders.releases.size() == batch;
  if (!backlog) caughtUp_ = std::chrono::steady_clock::now();
  return backlog;
}

void PlacementController::noteHeld(const PlacementActions& orders, Time time) {
  ByName<std::string> held;
  std::vector<PodDecision> news;
  for (const auto& [pod, decision] : orders.held) {
    const PodDecision described =
        describe(*pod, decision, "held",
                 fmt::format("No subset of ResourcePolicy {} may take it yet", decision.policy->meta.name), time);
    held[pod->uid] = described.message;
    if (held_[pod->uid] == described.message) continue;
    news.push_back(described);
    scribe_.tell(eventOf(*pod, described));
  }
  held_ = std::move(held);
  if (news.empty()) return;
  record([&] {
    for (const PodDecision& decision : news) history::saveDecision(db_, decision);
  });
}

/// A workload gets one round at a time, and the pause after each doubles: no mistake of ours can become a loop.
void PlacementController::addReplacements(const PlacementActions& orders, Time time, std::vector<Write>& writes) {
  std::erase_if(replaced_, [&](const auto& entry) { return time - entry.second.last > 2 * kLongestPause; });
  for (const auto& [pod, decision] : orders.replacements) {
    Rounds& rounds = replaced_[fmt::format("{}/{}/{}", pod->ns, pod->owner.kind, pod->owner.name)];
    if (rounds.last != time) {
      if (time < rounds.last + rounds.pause) continue;
      rounds = {time, std::clamp(2 * rounds.pause, kFirstPause, kLongestPause)};
    }
    const std::string message = fmt::format("Deleted while waiting for subset {}, so that its replacement can go to {}",
                                            pod->scheduling.assignment->subset, decision.subsetName());
    writes.push_back({pod, deleteRequest(*pod), describe(*pod, decision, "replaced", message, time)});
  }
}

void PlacementController::sendAll(std::vector<Write>& writes) {
  clients_->forEach(writes.size(), [&](kube::Client& client, size_t i) {
    try {
      // What a former leader doesn't send is known not to have landed, as after a conflict.
      writes[i].response = cluster_->mayWrite() ? client.send(writes[i].request, kLongestLag) : http::Response{409};
    } catch (const Error& error) {
      writes[i].response = {0, {}, error.what()};
    }
  });
}

void PlacementController::settle(const std::vector<Write>& writes) {
  std::optional<Error> failure;
  bool anyLanded = false;
  record([&] {
    for (const Write& write : writes) {
      if (write.decision && write.response.status >= 400 && write.response.status < 500)
        history::forgetDecision(db_, *write.decision);
    }
  });
  for (const Write& write : writes) {
    const http::Response& response = write.response;
    Written& written = written_[write.pod->uid];
    written.before.push_back(write.pod->scheduling.resourceVersion);
    if (response.ok()) {
      written.pod = write.request.method == "DELETE" ? leaving(*write.pod) : podIn(response.body);
      if (write.decision) scribe_.tell(eventOf(*write.pod, *write.decision));
      anyLanded = true;
    } else if (response.status == 0 || response.status >= 500) {
      written.pod = nullptr;
      failure = response.status == 0 ? Error(Fault::Unreachable, response.body) : http::errorOf(response);
    } else if (response.status == 404 || response.status == 409) {
      written.pod = nullptr;  // Somebody else has changed it.
    } else {
      written.pod = nullptr;
      const Error error = http::errorOf(response);
      // One pod that some admission rule protects must not stop the gating of all others.
      if (response.status == 401 || contains(error.what(), "cannot patch resource")) {
        failure = error;
      } else {
        refused_[write.pod->uid] = now();
      }
      scribe_.tell({metaOf(*write.pod), write.pod->uid + "refused", true, "SubsetRefused", error.what(), now()});
    }
  }
  if (failure && !anyLanded) throw Error(*failure);
}

void PlacementController::record(const std::function<void()>& work) {
  try {
    db_.transact(work);
  } catch (const Error& error) {
    log::warning("storing decisions: {}", error.what());
  }
}

}  // namespace allot
