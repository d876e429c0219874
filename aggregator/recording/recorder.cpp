#include "aggregator/recording/recorder.h"

#include <algorithm>

#include "aggregator/recording/allocations.h"
#include "aggregator/recording/status_kills.h"
#include "shared/base/error.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"

namespace allot {
namespace {

constexpr Duration kForgetHostsAfter = 24h;

/// Repeats `work`, also after a failure. Between two rounds it waits for `period`, or on a large cluster for
/// `restFactor` times as long as the round took.
std::jthread every(Duration period, const char* what, std::function<void(const std::stop_token&)> work,
                   int restFactor = 9) {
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
      rest = std::max(period, restFactor * std::chrono::round<Duration>(std::chrono::steady_clock::now() - began));
    }
  });
}

}  // namespace

Recorder::Recorder(Caches& caches, history::Database& db, FindingTracker& findings, SpecRecorder& specs,
                   PastSnapshots& past, HistoryLimits historyLimits) {
  const auto kills = std::make_shared<StatusKillRecorder>(caches, db, historyLimits.retention);
  threads_.push_back(every(100ms, "recording kills",
                           [&caches, kills](const auto&) { kills->record(caches.pods.takeKilled(), now()); }));
  const auto allocations = std::make_shared<AllocationRecorder>(db);
  threads_.push_back(every(1s, "recording specs", [&, allocations](const auto&) {
    past.forgetIfUnused();
    specs.noteStored(caches.snapshotOfObjects());
    specs.flush();
    if (!caches.listed()) return;
    caches.usage.forgetHostsBefore(now() - kForgetHostsAfter, *caches.nodes.index());
    allocations->record(caches.snapshot());
  }));
  threads_.push_back(every(1s, "looking for findings", [&](const auto&) {
    if (caches.listed()) findings.update(caches.snapshot());
  }));
  threads_.push_back(every(
      1s, "keeping history",
      [upkeep = std::make_shared<Upkeep>(caches, db, historyLimits)](const auto& stop) { upkeep->run(stop); }, 0));
}

Recorder::~Recorder() {
  for (auto& thread : threads_) thread.request_stop();
}

}  // namespace allot
