#pragma once

#include <functional>
#include <optional>

#include "aggregator/store/series/pack.h"
#include "aggregator/store/sqlite/database.h"

// The table of packs. Rows that have ended move there from their own tables, which so hold little but the present.
namespace allot::history {

/// Stored as numbers.
enum class PackContent : uint8_t { Specs, PodAllocations, NodeAllocations, Series };

/// A row on its way into a pack.
struct RowToPack {
  PackedRow row;
  std::vector<std::string> names;  ///< A question may ask for it by any of these.
};

/// A row that is due to be packed. Rows go into one pack only if they ended in the same hour, and are of the same
/// magnitude. So a question about one time opens few packs that have nothing of that time.
struct EndedRow {
  int64_t id = 0;
  PackContent content = PackContent::Specs;
  Time until;
  int64_t magnitude = 0;
  std::string order;  ///< It puts rows that are alike next to each other.
  Time since;
};

void savePack(Database& db, PackContent content, std::vector<RowToPack> rows);

struct PackFilter {
  PackContent content = PackContent::Specs;
  Time from, until;                ///< A row must end at or after the first, and begin before the second.
  std::vector<std::string> names;  ///< Packs that lack one of them are skipped. An empty name is ignored.
};
/// Calls `visit` for each row in the range, until it returns false. It may get rows that have other names.
void readPacks(Database& db, const PackFilter& filter, const std::function<bool(const PackReader&)>& visit);

/// Cuts the packed specs and allocations off at `time`. Only a clock that was ahead can have let them go on after it.
void endPackedIntervalsAt(Database& db, Time time);

/// When the oldest row of that content began.
std::optional<Time> oldestPacked(Database& db, PackContent content);
/// Deletes up to `most` packs whose rows all ended before `time`. Returns how many.
int64_t deletePacksBefore(Database& db, Time time, int64_t most);

/// The name that a pack is asked for, to find a workload that is given as NAME or KIND/NAME.
std::string packedNameOf(std::string_view workload);

}  // namespace allot::history
