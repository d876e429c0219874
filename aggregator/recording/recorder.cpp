#include "aggregator/recording/recorder.h"

#include <functional>
#include <utility>

#include "aggregator/recording/allocations.h"
#include "aggregator/recording/free_memory.h"
#include "aggregator/recording/intake.h"
#include "aggregator/recording/status_kills.h"
#include "aggregator/runtime/loop/loop.h"
#include "aggregator/store/maintenance/verify.h"
#include "shared/base/cancellation.h"
#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot {
namespace {

/// Repeats `work`, also after a failure. Between two rounds it waits for `period`, or on a large cluster for
/// `restFactor` times as long as the round took.
std::jthread every(Duration period, const char* what, std::function<void(const std::stop_token&)> work,
                   int restFactor = 9) {
  return runtime::startLoop({.activity = what, .restFactor = restFactor, .inBackground = true},
                            [period, work = std::move(work)](const std::stop_token& stop) {
                              work(stop);
                              return period;
                            });
}

/// Files bring their past with them, and a question about cost or trends must not find only a part of it.
void recordBeforeAnyQuestion(AllocationRecorder& allocations, Caches& caches) {
  try {
    allocations.record(caches.snapshotWithoutUse());
  } catch (const Error& error) {
    log::warning("recording the requests in the files: {}", error.what());
  }
}

}  // namespace

Recorder::Recorder(Caches& caches, history::Database& db, FindingTracker& findings, SpecRecorder& specs,
                   PastSnapshots& past, HistoryLimits historyLimits, const runtime::Clock& believed) {
  const auto kills = std::make_shared<StatusKillRecorder>(caches, db, historyLimits.retention);
  threads_.push_back(every(100ms, "recording kills", [&caches, &believed, kills](const auto&) {
    kills->record(caches.pods.takeKilled(), believed.now().wall);
  }));
  const auto allocations = std::make_shared<AllocationRecorder>(db);
  if (caches.origin() == Origin::Files) recordBeforeAnyQuestion(*allocations, caches);
  threads_.push_back(every(1s, "recording specs", [&, allocations](const auto&) {
    specs.noteStored(caches.snapshotOfObjects());
    specs.flush();
    if (!caches.listed()) return;
    forgetSilentHosts(caches, believed.now().wall);
    // The first round takes long, and would keep a whole second set of reports alive.
    allocations->record(caches.snapshotWithoutUse());
  }));
  threads_.push_back(every(
      15s, "giving memory back",
      [&](const auto&) {
        past.forgetIfUnused();
        releaseFreeMemory();
      },
      0));
  threads_.push_back(every(1s, "looking for findings", [&](const auto& stop) {
    const CancellationScope scope(stop);  // A forecast must not hold up the exit.
    if (caches.listed()) findings.update(caches.snapshot());
  }));
  threads_.push_back(every(
      1s, "keeping history",
      [upkeep = std::make_shared<Upkeep>(caches, db, historyLimits, believed)](const auto& stop) { upkeep->run(stop); },
      0));
  threads_.push_back(every(
      24h, "looking for damage", [&db](const auto& stop) { history::scrub(db, stop); }, 0));
}

Recorder::~Recorder() {
  for (auto& thread : threads_) thread.request_stop();
}

}  // namespace allot
