#include "aggregator/store/records/packing.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/archive.h"
#include "aggregator/store/series/packed_series.h"
#include "aggregator/store/series/tiers.h"
#include "shared/base/wait.h"

namespace allot::history {
namespace {

constexpr int64_t kMaxRowsInRound = 300'000;
constexpr size_t kMaxRowsInPack = 3000;
/// By then an hour's last changes are written, and its frames are sealed.
constexpr Duration kPackHourAfter = 5min;

struct PackedTable {
  std::vector<EndedRow> (*findEnded)(Database& db, Time time, int64_t most);
  std::optional<RowToPack> (*take)(Database& db, int64_t id);
};
constexpr PackedTable kPackedTables[] = {
    {findEndedSpecs, takeEndedSpec}, {findEndedAllocations, takeEndedAllocation}, {findEndedSeries, takeEndedSeries}};

auto groupOf(const EndedRow& row) { return std::tuple(floorTo(row.until, kSealEvery), row.content, row.magnitude); }

bool packsBefore(const EndedRow& a, const EndedRow& b) {
  if (groupOf(a) != groupOf(b)) return groupOf(a) < groupOf(b);
  return std::tie(a.order, a.since, a.id) < std::tie(b.order, b.since, b.id);
}

/// The rows at the front of `sorted` that make the next pack.
std::span<const EndedRow> nextPackOf(std::span<const EndedRow> sorted) {
  const auto inSameGroup = [&](const EndedRow& row) { return groupOf(row) == groupOf(sorted.front()); };
  const auto inGroup = static_cast<size_t>(std::ranges::partition_point(sorted, inSameGroup) - sorted.begin());
  const size_t packs = (inGroup + kMaxRowsInPack - 1) / kMaxRowsInPack;
  return sorted.first(inGroup / packs);
}

void moveIntoPack(Database& db, const PackedTable& table, std::span<const EndedRow> rows) {
  std::vector<RowToPack> taken;
  for (const EndedRow& row : rows) {
    if (std::optional<RowToPack> each = table.take(db, row.id)) taken.push_back(std::move(*each));
  }
  savePack(db, rows.front().content, std::move(taken));
}

}  // namespace

void packEndedRows(Database& db, Time present, const std::stop_token& stop) {
  // An `Archive` goes by the system's clock when it forgets a node's series, and must have done so by then.
  db.transact([&] { closeSeriesOfSilentNodes(db, std::min(present, now()) - kHoldSeries); });
  const Time hourBegan = floorTo(present - kPackHourAfter, kSealEvery);
  for (const PackedTable& table : kPackedTables) {
    std::vector<EndedRow> ended;
    db.read([&](Database& reader) { ended = table.findEnded(reader, hourBegan, kMaxRowsInRound); });
    std::ranges::sort(ended, packsBefore);
    for (std::span<const EndedRow> left = ended; !left.empty();) {
      const std::span<const EndedRow> rows = nextPackOf(left);
      db.transact([&] { moveIntoPack(db, table, rows); });
      left = left.subspan(rows.size());
      if (!sleepFor(1ms, stop)) return;  // A report that waits for the writer's lock gets its turn.
    }
  }
}

}  // namespace allot::history
