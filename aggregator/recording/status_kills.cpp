#include "aggregator/recording/status_kills.h"

#include "aggregator/recording/kills.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// An agent's record of a kill is the fuller one, so pod status gives it a head start.
constexpr Duration kHeadStart = 700ms;

}  // namespace

void StatusKillRecorder::record(std::vector<PodPtr> killed, Time present) {
  for (PodPtr& pod : killed) waiting_.push_back({present, std::move(pod)});
  try {
    writeDue(present);
  } catch (const Error&) {
    while (waiting_.size() > maxWaiting_) waiting_.pop_front();
    throw;
  }
}

void StatusKillRecorder::writeDue(Time present) {
  while (!waiting_.empty()) {
    const Pod& pod = *waiting_.front().pod;
    const bool hasAgent = caches_.snapshotOf(pod.node).freshObservation(pod.node) != nullptr;
    if (hasAgent && std::chrono::abs(present - waiting_.front().noticed) < kHeadStart) return;
    db_.transact([&] { recordStatusKills(db_, pod, hasAgent, present - retention_, present); });
    waiting_.pop_front();
  }
}

}  // namespace allot
