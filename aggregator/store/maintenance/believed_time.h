#pragma once

#include "aggregator/store/sqlite/database.h"

// What the file knows about the aggregator's clock, and how it recovers from a wrong one.
namespace allot::history {

struct BelievedTime {
  Time last;
  Time highest;  ///< Only a clock that was not believed has dated anything later than this.
};

/// It is empty for a new file.
std::optional<BelievedTime> readBelievedTime(Database& db);
void saveBelievedTime(Database& db, BelievedTime time);

/// Lowers any horizon that is later than `present`, since nothing that comes before a horizon is kept.
void lowerFutureHorizons(Database& db, Time present);
/// Moves what the aggregator's clock has dated later than `present` back to it. The agents' times stay as they are.
void redateFutureRecords(Database& db, Time present);

}  // namespace allot::history
