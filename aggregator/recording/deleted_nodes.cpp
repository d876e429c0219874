#include "aggregator/recording/deleted_nodes.h"

#include <algorithm>

#include "aggregator/store/records/allocations.h"

namespace allot {
namespace {

/// When `name` was last a Node, from `from` to `until`.
std::optional<Time> lastTimeAsNode(history::Database& db, const std::string& name, Time from, Time until) {
  std::optional<Time> last;
  history::readAllocations(db, {.ofNodes = true, .node = name, .from = from, .until = until + 1ms},
                           [&](const history::AllocationInterval& interval) {
                             last = std::max(last, std::optional(std::min(interval.until, until)));
                           });
  return last;
}

}  // namespace

void restoreDeletedNodes(Caches& caches, history::Database& db, Time present) {
  if (caches.origin() == Origin::Hosts) return;
  ByName<Time> deleted;
  // Any Node that the last run left open may have been deleted since.
  history::readAllocations(db, {.ofNodes = true, .from = Time::max() - 1ms, .until = Time::max()},
                           [&](const history::AllocationInterval& interval) { deleted[interval.node] = present; });
  for (const auto& [name, observation] : caches.usage.observations()) {
    if (deleted.contains(name)) continue;
    if (const auto last = lastTimeAsNode(db, name, observation->seen() - kAgentOutlivesNode, present)) {
      deleted[name] = *last;
    }
  }
  caches.nodes.noteDeleted(deleted);
}

void dropDeletedNodes(history::Database& db, Snapshot& past) {
  if (past.origin == Origin::Hosts) return;
  std::erase_if(past.observations, [&](const auto& entry) {
    if (past.node(entry.first) != nullptr) return false;
    return lastTimeAsNode(db, entry.first, entry.second->taken() - kAgentOutlivesNode, past.time).has_value();
  });
}

}  // namespace allot
