#include "tests/aggregator/runtime/fake_replica.h"

#include <algorithm>
#include <optional>

namespace allot::test {
namespace {

std::string sizeOf(std::optional<int64_t> replicas) { return replicas ? std::to_string(*replicas) : "?"; }

}  // namespace

void FakeJournal::write(const runtime::JournalEntries& entries) {
  if (diskIsFull) fail(Fault::Internal, "the disk is full");
  for (const auto& decision : entries.decisions) decisions[decision.pod] = decision.action;
  for (const auto& decision : entries.withdrawnDecisions) decisions.erase(decision.pod);
  for (const history::FiringRecord& record : entries.firings) {
    firings.push_back(fmt::format("{} {} {}->{}", record.job, record.result, sizeOf(record.replicasBefore),
                                  sizeOf(record.after.replicas)));
  }
  for (const int64_t sequence : entries.announcedKills)
    std::erase_if(kills, [&](const history::StoredKill& stored) { return stored.sequence == sequence; });
}

bool FakeJournal::hasSucceeded(const Firing& firing) {
  return std::ranges::any_of(firings,
                             [&](const std::string& row) { return row.starts_with(firing.job->name + " Succeed"); });
}

std::vector<history::StoredKill> FakeJournal::unannouncedKills(Time from) {
  constexpr size_t kPageSize = 3;
  std::vector<history::StoredKill> page;
  for (const history::StoredKill& stored : kills) {
    if (stored.kill.time >= from && page.size() < kPageSize) page.push_back(stored);
  }
  return page;
}

FakeReplica::FakeReplica(FakeCluster& cluster, FakeClock& clock)
    : executor({.clock = &clock,
                .client = &cluster,
                .journal = &journal,
                .events = &events,
                .inTerm = [this] { return leads; }}),
      cluster_(cluster),
      clock_(clock) {}

Duration FakeReplica::step(runtime::Controller& controller) {
  Snapshot snapshot = cluster_.snapshot();
  snapshot.time = clock_.now().wall;
  const runtime::Reconciled last = executor.complete(controller, controller.reconcile(snapshot, clock_.now()));
  executor.complete(events, events.reconcile(snapshot, clock_.now()));
  return last.requeueAfter;
}

void FakeReplica::run(runtime::Controller& controller, Duration duration) {
  while (duration > 0s) {
    const Duration pause = std::min(duration, std::max(step(controller), 5ms));
    clock_.advance(pause);
    duration -= pause;
  }
}

void FakeReplica::finish(runtime::Controller& controller) {
  for (auto work = controller.finish(clock_.now()); work.hasWork(); work = controller.finish(clock_.now()))
    executor.complete(controller, work);
}

}  // namespace allot::test
