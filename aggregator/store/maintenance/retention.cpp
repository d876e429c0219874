#include "aggregator/store/maintenance/retention.h"

#include <algorithm>

#include "aggregator/store/records/packing.h"
#include "aggregator/store/series/archive.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/outbox.h"
#include "aggregator/store/series/packs.h"
#include "aggregator/store/series/tiers.h"

namespace allot::history {
namespace {

constexpr int64_t kBatch = 2000, kPacksInBatch = 20;

/// Runs `work` in one transaction after another, until it deletes nothing more.
void repeat(Database& db, const std::stop_token& stop, const std::function<int64_t()>& work) {
  for (int64_t deleted = 1; deleted > 0 && !stop.stop_requested();) db.transact([&] { deleted = work(); });
}

void deleteSeries(Database& db, Time oldest, Time present, const std::stop_token& stop) {
  std::vector<int64_t> ids;
  db.read([&](Database& reader) {
    for (Rows rows = reader.query("SELECT id FROM series WHERE since < ?1 AND last < ?1 AND touched < ?2", oldest,
                                  present - kHoldSeries);
         rows.next();)
      ids.push_back(rows.integer(0));
  });
  repeat(db, stop, [&] {
    int64_t tried = 0;
    for (; tried < kBatch && !ids.empty(); ++tried, ids.pop_back())
      db.run("DELETE FROM series WHERE id = ? AND touched < ?", ids.back(), present - kHoldSeries);
    return tried;
  });
}

/// Deletes all that lies before the horizon, except for chunks.
void deleteRecords(Database& db, Time present, const std::stop_token& stop) {
  Time oldest;
  db.transact([&] { oldest = readHorizons(db)[kHours]; });
  deleteSeries(db, oldest, present, stop);
  repeat(db, stop, [&] {
    return db.run("DELETE FROM specs WHERE id IN (SELECT id FROM specs WHERE until < ? LIMIT ?)", oldest, kBatch) +
           db.run("DELETE FROM allocations WHERE id IN (SELECT id FROM allocations WHERE until < ? LIMIT ?)", oldest,
                  kBatch) +
           deletePacksBefore(db, oldest, kPacksInBatch) + abandonQueuedBefore(db, present - kKeepSamples, kBatch);
  });
  db.transact([&] {
    db.run("DELETE FROM receipts WHERE received < ?", std::min(oldest, present - kKeepSamples));
    db.run(
        "DELETE FROM nodes WHERE NOT EXISTS (SELECT 1 FROM series WHERE node = nodes.id)"
        " AND NOT EXISTS (SELECT 1 FROM receipts WHERE node = nodes.id)");
    db.run("DELETE FROM metrics_periods WHERE until < ?", oldest);
    // Labels go once they were replaced before the oldest interval of their node began, or the node has none left.
    db.run(
        "DELETE FROM node_labels WHERE since < ? AND NOT EXISTS (SELECT 1 FROM allocations INDEXED BY "
        "allocations_by_name"
        " WHERE namespace = '' AND pod = '' AND allocations.node = node_labels.node AND allocations.since < coalesce("
        "(SELECT min(since) FROM node_labels later WHERE later.node = node_labels.node AND later.since > "
        "node_labels.since), ?))",
        oldest, Time::max());
    db.run("DELETE FROM runs WHERE seen < ? AND began < (SELECT max(began) FROM runs WHERE seen < ?1)", oldest);
    db.run("DELETE FROM kills WHERE time < ?", oldest);
    db.run(
        "DELETE FROM kill_totals WHERE node != '(other)' AND node NOT IN (SELECT name FROM nodes) AND NOT EXISTS "
        "(SELECT 1 FROM kills WHERE kills.node = kill_totals.node)"
        " AND NOT EXISTS (SELECT 1 FROM allocations WHERE namespace = '' AND pod = '' AND allocations.node = "
        "kill_totals.node)");
    db.run("DELETE FROM decisions WHERE time < ?", oldest);
    db.run("DELETE FROM resizes WHERE time < ?", oldest);
    db.run("DELETE FROM firings WHERE time < ?", oldest);
    db.run("DELETE FROM findings WHERE closed < ?", oldest);
  });
}

/// Moves a tier's horizon past its oldest window, but not past `bound`. Returns whether it moved.
bool giveUpOldest(Database& db, size_t tier, Time bound) {
  const std::optional<Time> window = oldestWindow(db, tier);
  // The horizon of hours applies to the records too, so it may move even when there are no chunks.
  if (!window && tier != kHours) return false;
  const Time horizon = readHorizons(db).at(tier);
  const Time oldest = std::max(window.value_or(horizon), horizon);
  const Duration step = tier == kHours ? 6h : kTiers.at(tier).window;
  const Time limit = floorTo(bound, kSealEvery);
  const Time next = std::min(floorTo(oldest, step) + step, limit);
  if (next <= horizon) return false;
  raiseHorizon(db, tier, window ? next : limit);
  return true;
}

struct SizeBudget {
  Bytes used, allowed;
  bool fits() const { return used <= allowed; }
};

/// A backlog is allowed on top of `most`, since sealing is about to shrink it, unless the disk has no room for that.
SizeBudget budgetOf(Database& db, Time present, Bytes most) {
  SizeBudget budget{db.size().used, most};
  if (!budget.fits() && !db.full())
    db.read([&](Database& reader) { budget = {reader.sizeWithin().used, most + bytesToSeal(reader, present)}; });
  return budget;
}

}  // namespace

void prune(Database& db, Time present, Duration retention, const std::stop_token& stop) {
  db.transact([&] {
    raiseHorizon(db, kHours, floorTo(present - retention, retention < 24h ? 1s : kSealEvery));
    raiseHorizon(db, kSamples, floorTo(present - kKeepSamples, kSealEvery));
  });
  repeat(db, stop, [&] { return deleteExpiredChunks(db, kBatch); });
  deleteRecords(db, present, stop);
  if (!db.full()) packEndedRows(db, present, stop);
}

bool fitInto(Database& db, Time present, Bytes most, const std::stop_token& stop) {
  SizeBudget budget = budgetOf(db, present, most);
  const auto giveUp = [&](size_t tier, Duration olderThan) {
    for (bool moved = true; moved && !budget.fits() && !stop.stop_requested();) {
      db.transact([&] { moved = giveUpOldest(db, tier, present - olderThan); });
      repeat(db, stop, [&] { return deleteExpiredChunks(db, kBatch); });
      if (moved && tier == kHours) deleteRecords(db, present, stop);
      budget = budgetOf(db, present, most);
    }
  };
  giveUp(kSamples, 6h);
  giveUp(kFiveMinutes, 48h);
  giveUp(kHours, 48h);
  // What waits for a remote store goes before the last two days do.
  if (!budget.fits()) {
    repeat(db, stop, [&] { return db.sizeWithin().used <= budget.allowed ? 0 : abandonOldest(db, 100); });
    budget = budgetOf(db, present, most);
  }
  for (const size_t tier : {kSamples, kFiveMinutes, kHours}) giveUp(tier, 1h);
  shrink(db, std::max(most - db.size().used, Bytes()), stop);
  return budget.fits();
}

void shrink(Database& db, Bytes spare, const std::stop_token& stop) {
  repeat(db, stop, [&] {
    const Database::Size before = db.sizeWithin();
    if (before.file - before.used <= spare) return int64_t{0};
    db.run("PRAGMA incremental_vacuum(256)");
    return (before.file - db.sizeWithin().file).value;
  });
}

}  // namespace allot::history
