#include "aggregator/recording/recorder.h"

#include <functional>
#include <utility>

#include "aggregator/recording/allocations.h"
#include "aggregator/recording/status_kills.h"
#include "aggregator/runtime/loop/loop.h"

namespace allot {
namespace {

constexpr Duration kForgetHostsAfter = 24h;

/// Repeats `work`, also after a failure. Between two rounds it waits for `period`, or on a large cluster for
/// `restFactor` times as long as the round took.
std::jthread every(Duration period, const char* what, std::function<void(const std::stop_token&)> work,
                   int restFactor = 9) {
  return runtime::startLoop({.activity = what, .restFactor = restFactor},
                            [period, work = std::move(work)](const std::stop_token& stop) {
                              work(stop);
                              return period;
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
