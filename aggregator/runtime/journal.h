#pragma once

#include <cstdint>
#include <vector>

#include "aggregator/store/records/decisions.h"
#include "aggregator/store/records/firings.h"
#include "aggregator/store/records/kills.h"
#include "aggregator/store/records/resizes.h"

namespace allot::runtime {

/// Changes to history that are made in one transaction.
struct JournalEntries {
  std::vector<history::PodDecision> decisions;
  std::vector<history::PodDecision> withdrawnDecisions;
  std::vector<history::FiringRecord> firings;
  std::vector<history::StoredResize> resizes;
  std::vector<int64_t> announcedKills;  ///< By sequence number.

  bool empty() const {
    return decisions.empty() && withdrawnDecisions.empty() && firings.empty() && resizes.empty() &&
           announcedKills.empty();
  }
};

/// The part of history that controllers write and read. Tests replace it. Thread-safe, and each method may throw.
class Journal {
 public:
  virtual ~Journal() = default;
  virtual void write(const JournalEntries& entries) = 0;
  virtual bool hasSucceeded(const Firing& firing) = 0;
  /// The first kills since `from` that have no Event yet, oldest first.
  virtual std::vector<history::StoredKill> unannouncedKills(Time from) = 0;
};

class DatabaseJournal : public Journal {
 public:
  /// `db` must outlive it.
  explicit DatabaseJournal(history::Database& db) : db_(db) {}

  void write(const JournalEntries& entries) override;
  bool hasSucceeded(const Firing& firing) override;
  std::vector<history::StoredKill> unannouncedKills(Time from) override;

 private:
  history::Database& db_;
};

}  // namespace allot::runtime
