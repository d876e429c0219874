#include "aggregator/recording/recorder.h"

#include <algorithm>
#include <deque>

#include "aggregator/recording/kills.h"
#include "aggregator/recording/promises.h"
#include "shared/base/error.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"

namespace allot {
namespace {

/// An agent's record of a kill is the fuller one, so pod status gives it a head start.
constexpr Duration kHeadStart = 700ms;
constexpr Duration kForgetHostsAfter = 24h;

/// Repeats `work` through failures. On a large cluster it rests longer: `rests` times as long as it worked.
std::jthread every(Duration period, const char* what, std::function<void(const std::stop_token&)> work, int rests = 9) {
  return std::jthread([=, work = std::move(work)](const std::stop_token& stop) {
    std::string lastFailure;
    for (Duration rest{}; sleepFor(rest, stop);) {
      const auto began = std::chrono::steady_clock::now();
      try {
        work(stop);
        lastFailure.clear();
      } catch (const std::exception& error) {
        if (std::exchange(lastFailure, error.what()) != error.what()) log::warning("{}: {}", what, error.what());
      }
      rest = std::max(period, rests * std::chrono::round<Duration>(std::chrono::steady_clock::now() - began));
    }
  });
}

}  // namespace

Recorder::Recorder(Caches& caches, history::Database& db, FindingTracker& findings, SpecRecorder& specs, Past& past,
                   Keeping keeping) {
  const Duration retention = keeping.retention;
  auto waiting = std::make_shared<std::deque<std::pair<Time, PodPtr>>>();
  threads_.push_back(every(100ms, "recording kills", [&, waiting, retention](const auto&) {
    for (PodPtr& pod : caches.pods.takeKilled()) waiting->emplace_back(now(), std::move(pod));
    for (; !waiting->empty(); waiting->pop_front()) {
      const Pod& pod = *waiting->front().second;
      const bool watched = caches.snapshotOf(pod.node).freshObservation(pod.node) != nullptr;
      if (watched && std::chrono::abs(now() - waiting->front().first) < kHeadStart) break;
      db.transact([&] { recordStatusKills(db, pod, watched, now() - retention, now()); });
    }
  }));
  threads_.push_back(every(1s, "recording specs", [&, promises = std::make_shared<PromiseRecorder>(db)](const auto&) {
    past.forgetIfUnused();
    specs.noteStored(caches.snapshotOfObjects());
    specs.flush();
    if (!caches.listed()) return;
    caches.usage.forgetHostsBefore(now() - kForgetHostsAfter, *caches.nodes.index());
    promises->record(caches.snapshot());
  }));
  threads_.push_back(every(1s, "looking for findings", [&](const auto&) {
    if (caches.listed()) findings.update(caches.snapshot());
  }));
  threads_.push_back(every(
      1s, "keeping history",
      [upkeep = std::make_shared<Upkeep>(caches, db, keeping)](const auto& stop) { upkeep->run(stop); }, 0));
}

Recorder::~Recorder() {
  for (auto& thread : threads_) thread.request_stop();
}

}  // namespace allot
