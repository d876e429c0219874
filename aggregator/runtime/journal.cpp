#include "aggregator/runtime/journal.h"

namespace allot::runtime {

void DatabaseJournal::write(const JournalEntries& entries) {
  db_.transact([&] {
    for (const auto& decision : entries.decisions) history::saveDecision(db_, decision);
    for (const auto& decision : entries.withdrawnDecisions) history::forgetDecision(db_, decision);
    for (const auto& firing : entries.firings) history::saveFiring(db_, firing);
    for (const auto& resize : entries.resizes) history::saveResize(db_, resize);
    for (const int64_t sequence : entries.announcedKills) history::markAnnounced(db_, sequence);
  });
}

bool DatabaseJournal::hasSucceeded(const Firing& firing) {
  bool succeeded = false;
  db_.read([&](history::Database& db) { succeeded = history::hasSucceeded(db, firing); });
  return succeeded;
}

std::vector<history::StoredKill> DatabaseJournal::unannouncedKills(Time from) {
  std::vector<history::StoredKill> kills;
  db_.read([&](history::Database& db) { kills = history::unannouncedKills(db, from); });
  return kills;
}

}  // namespace allot::runtime
