#pragma once

#include <stop_token>

#include "aggregator/store/sqlite/database.h"

namespace allot::history {

/// Moves the specs, allocations and short series that ended in an hour that is over into packs. It works in short
/// transactions of its own, and leaves a large backlog to its next calls. Only the thread that seals may call it.
void packEndedRows(Database& db, Time present, const std::stop_token& stop);

}  // namespace allot::history
