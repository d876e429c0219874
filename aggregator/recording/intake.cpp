#include "aggregator/recording/intake.h"

#include "aggregator/recording/deleted_nodes.h"
#include "aggregator/recording/kills.h"
#include "aggregator/recording/samples.h"
#include "aggregator/store/records/registrations.h"
#include "aggregator/store/series/observations.h"
#include "aggregator/store/series/tiers.h"
#include "aggregator/store/sqlite/digest.h"
#include "core/accounting/extended.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

constexpr Duration kTolerableSkew = 30s;
constexpr size_t kFewAgents = 100;
constexpr Duration kTimePerAgent = 2ms;

/// Spreads the reports of a large cluster over most of an interval. Each node always gets the same delay.
Duration sendDelayOf(const std::string& node, Duration interval, size_t agents) {
  const Duration spread = std::min(interval * 9 / 10, kTimePerAgent * static_cast<int64_t>(agents));
  if (agents <= kFewAgents || spread <= 0s) return 0s;
  return Duration(static_cast<uint64_t>(history::digestOf(node + " ")) % spread.count());
}

void checkClock(Caches& caches, const std::string& node, Duration skew) {
  if (skew <= kTolerableSkew) return caches.notices.clear("clock " + node);
  caches.notices.set("clock " + node, {notice::kClockSkew, ObjectRef{"Node", "", node},
                                       fmt::format("the clock of {} is {} off, and so are the times of its history",
                                                   node, formatDuration(skew))});
}

}  // namespace

Report readReport(std::string_view body) {
  return within("report", [&] {
    Report report = parseReport(body);
    if (report.time != history::storable(report.time)) refuse("time: must be between 1970 and 2109");
    return report;
  });
}

Receipt takeReport(Caches& caches, history::Database& db, history::Archive& archive, Report report,
                   std::optional<Time> sentAt) {
  const Snapshot snapshot = caches.snapshotOf(report.node);
  const Time seen = snapshot.time - std::max<Duration>(sentAt.value_or(snapshot.time) - report.time, 0s);
  if (sentAt) checkClock(caches, report.node, std::chrono::abs(*sentAt - snapshot.time));

  history::Delivery delivery{report.node, report.spool, report.sequence, report.time, seen - report.time};
  delivery.alongside = [&] {
    for (const Kill& kill : report.kills) recordAgentKill(db, snapshot, kill);
  };
  Receipt receipt;
  std::shared_ptr<const Observation> observation;
  if (report.measurement) {
    observation = std::make_shared<Observation>(std::move(*report.measurement), report.time, seen);
    delivery.samples = samplesOf(snapshot, report.node, *observation);
    receipt.sendDelay = sendDelayOf(report.node, observation->measurement().interval, caches.usage.agents());
  }
  try {
    receipt.duplicate = !archive.store(delivery);
  } catch (const Error&) {
    if (observation) caches.usage.observe(report.node, observation);
    throw;
  }
  if (observation && !receipt.duplicate) caches.usage.observe(report.node, observation);
  if (const Node* node = snapshot.node(report.node); node != nullptr && snapshot.current())
    receipt.instruction = instructionFor(snapshot, *node);
  return receipt;
}

void forgetSilentHosts(Caches& caches, Time present) {
  const Time before = present - history::kForgetHostsAfter;
  const auto nodes = caches.nodes.index();
  for (const auto& [node, observation] : caches.usage.observations()) {
    if (!observation->staleAt(present)) continue;
    const bool longSilent = observation->seen() < before;
    const bool isGone = !nodes->contains(node) && (longSilent || caches.isOfDeletedNode(node, *observation, present));
    if (longSilent || isGone) caches.notices.clear("clock " + node);
    if (isGone) caches.usage.forget(node, observation);
  }
  caches.nodes.forgetDeletedBefore(before);
}

void recordListedKills(Caches& caches, history::Database& db) {
  db.transact([&] {
    for (const PodPtr& pod : caches.pods.takeKilled()) recordStatusKills(db, *pod, false, Time::min(), now());
  });
}

void restore(Caches& caches, history::Database& db) {
  db.read([&](history::Database& reader) {
    caches.ofKind(Registration::kKind).replace(kFromRegistrationTable, shareEach(history::loadRegistrations(reader)));
    for (const auto& [node, observation] : history::lastObservations(reader, now()))
      caches.usage.observe(node, observation);
    restoreDeletedNodes(caches, reader, now());
  });
}

}  // namespace allot
