#include "aggregator/recording/intake.h"

#include <algorithm>

#include "aggregator/accounting/extended.h"
#include "aggregator/history/registrations.h"
#include "aggregator/history/reports.h"
#include "aggregator/recording/kills.h"
#include "aggregator/recording/samples.h"
#include "shared/base/error.h"

namespace allot {

static constexpr Duration kTolerableSkew = 30s;

Receipt takeReport(State& state, history::Database& db, std::string_view body, std::optional<Time> sentAt) {
  Report report = within("report", [&] { return parseReport(body); });
  const Snapshot snapshot = state.snapshotOf(report.node);
  const Time seen = snapshot.time - std::max<Duration>(sentAt.value_or(snapshot.time) - report.time, 0s);
  if (sentAt) {
    const Duration skew = std::chrono::abs(*sentAt - snapshot.time);
    state.warn("clock " + report.node,
               skew <= kTolerableSkew ? ""
                                      : fmt::format("the clock of {} is {} off, and so are the times of its history",
                                                    report.node, formatDuration(skew)));
  }

  Receipt receipt;
  db.transact([&] {
    receipt.duplicate = !history::noteReport(db, report, snapshot.time);
    if (receipt.duplicate) return;
    for (const Kill& kill : report.kills) recordAgentKill(db, snapshot, kill);
    if (!report.measurement) return;
    recordMeasurement(db, snapshot, report);
    if (state.observe(report.node, std::make_shared<Observation>(std::move(*report.measurement), report.time, seen))) {
      history::saveLatest(db, report.node, seen, body);
    }
  });
  if (const Node* node = snapshot.node(report.node); node != nullptr && snapshot.current)
    receipt.instruction = instructionFor(snapshot, *node);
  return receipt;
}

void recordListedKills(State& state, history::Database& db) {
  db.transact([&] {
    for (const PodPtr& pod : state.takeKilled()) recordStatusKills(db, *pod, false, Time::min(), now());
  });
}

void restore(State& state, history::Database& db) {
  db.transact([&] {
    state.setStoredRegistrations(history::loadRegistrations(db));
    for (const auto& latest : history::loadLatest(db)) {
      Report report = parseReport(latest.report);
      state.observe(report.node,
                    std::make_shared<Observation>(std::move(*report.measurement), report.time, latest.seen));
    }
  });
}

}  // namespace allot
