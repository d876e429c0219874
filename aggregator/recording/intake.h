#pragma once

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/store/series/archive.h"

namespace allot {

struct Receipt {
  bool duplicate = false;
  std::optional<CapacityInstruction> instruction;  ///< Empty where the node is no Node that we know.
  /// Agents measure at the same moment, and on a large cluster each waits its own time before it sends.
  Duration sendDelay{};
};

/// Throws Fault::BadInput, naming the field, where the report is wrong or has a time that history has no room for.
Report readReport(std::string_view body);

/// Stores an agent's report, and returns once it is committed. `sentAt` is the agent's clock as it sent it.
/// The views have it even where it can't be stored.
Receipt takeReport(Caches& caches, history::Database& db, history::Archive& archive, Report report,
                   std::optional<Time> sentAt);

/// Forgets the silent agents of deleted Nodes, the plain hosts that have long been silent, and the warnings about their
/// clocks.
void forgetSilentHosts(Caches& caches, Time present);

/// Stores the kills in the status of pods that were read once, from files or a list.
void recordListedKills(Caches& caches, history::Database& db);

/// Puts what the last run knew back into `caches`: each node's last measurement, and the stored registrations.
void restore(Caches& caches, history::Database& db);

}  // namespace allot
