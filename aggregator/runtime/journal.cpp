#include "aggregator/runtime/journal.h"

namespace allot::runtime {

void DatabaseJournal::write(const JournalEntries& entries) {
  db_.transact([&] {
    for (const auto& decision : entries.decisions) history::saveDecision(db_, decision);
    for (const auto& decision : entries.withdrawnDecisions) history::forgetDecision(db_, decision);
    for (const auto& firing : entries.firings) history::saveFiring(db_, firing);
    for (const int64_t sequence : entries.announcedKills) history::markAnnounced(db_, sequence);
  });
}

bool DatabaseJournal::hasSucceeded(const Firing& firing) {
  bool succeeded = false;
  db_.transact([&] { succeeded = history::hasSucceeded(db_, firing); });
  return succeeded;
}

std::vector<history::StoredKill> DatabaseJournal::unannouncedKills(Time from) {
  std::vector<history::StoredKill> kills;
  db_.transact([&] { kills = history::unannouncedKills(db_, from); });
  return kills;
}

}  // namespace allot::runtime
