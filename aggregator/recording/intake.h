#pragma once

#include "aggregator/history/database.h"
#include "aggregator/sources/state.h"

namespace allot {

struct Receipt {
  bool duplicate = false;
  std::optional<Instruction> instruction;  ///< Empty where the node is no Node that we know.
};

/// Stores an agent's report, and returns once it is committed. `sentAt` is the agent's clock as it sent it.
/// Throws Fault::BadInput only where the report itself is wrong.
Receipt takeReport(State& state, history::Database& db, std::string_view body, std::optional<Time> sentAt);

/// Stores the kills in the status of pods that were read once, from files or a list.
void recordListedKills(State& state, history::Database& db);

/// Puts what the last run knew back into `state`: each node's last measurement, and the stored registrations.
void restore(State& state, history::Database& db);

}  // namespace allot
