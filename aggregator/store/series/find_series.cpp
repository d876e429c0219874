#include "aggregator/store/series/find_series.h"

#include <algorithm>
#include <unordered_map>

#include "aggregator/store/series/overlap.h"
#include "aggregator/store/series/packed_series.h"
#include "aggregator/store/series/scan.h"
#include "aggregator/store/series/series.h"
#include "core/history/other_names.h"
#include "shared/base/cancellation.h"

namespace allot::history {
namespace {

constexpr size_t kPackedSeriesInBatch = 20'000;

/// The statement with the best index for `filter`.
const char* statementFor(const SeriesFilter& filter) {
  const auto select = [](std::string_view tables, std::string_view indexedCondition) {
    // Level 2 is Pod, and level 1 is Container.
    return fmt::format(
        "SELECT {} FROM {} WHERE nodes.id = node AND {}"
        " AND (?1 IS NULL OR level = ?1 OR (?1 = 2 AND level = 1 AND outside)) AND until >= ?8 AND since < ?9"
        " AND ?2 IN ('', name) AND ?3 IN ('', namespace) AND ?4 IN ('', pod) AND ?5 IN ('', container)"
        " AND ?6 IN ('', cgroup) AND (?7 IN ('', lower(owner_name)) OR owner_kind IN"
        " ('Rollout', 'DeploymentConfig', 'CronJob', 'ReplicaSet', 'ReplicationController'))",
        kSeriesColumns, tables, indexedCondition);
  };
  const auto selectInRange = [&](std::string_view tables, std::string_view indexedCondition) {
    return select(fmt::format("{} CROSS JOIN {}", kMagnitudes, tables),
                  fmt::format("{} AND {}", indexedCondition, overlaps("?8", "?9")));
  };
  static const std::string kNode =
      select("nodes CROSS JOIN series INDEXED BY series_of_nodes", "level = 3 AND name = ?2");
  static const std::string kNodes = select("series INDEXED BY series_of_nodes CROSS JOIN nodes", "level = 3");
  static const std::string kOfPod =
      select("series INDEXED BY series_by_name CROSS JOIN nodes", "namespace = ?3 AND pod = ?4");
  static const std::string kOfNode =
      selectInRange("nodes CROSS JOIN series INDEXED BY series_by_node_and_time", "name = ?2");
  static const std::string kOfNamespace =
      selectInRange("series INDEXED BY series_by_namespace_and_time CROSS JOIN nodes", "namespace = ?3");
  static const std::string kOfAll = selectInRange("series INDEXED BY series_by_time CROSS JOIN nodes", "1");
  if (filter.level == Level::Node) return filter.node.empty() ? kNodes.c_str() : kNode.c_str();
  if (!filter.ns.empty() && !filter.pod.empty()) return kOfPod.c_str();
  if (!filter.node.empty()) return kOfNode.c_str();
  return filter.ns.empty() ? kOfAll.c_str() : kOfNamespace.c_str();
}

/// Series have no labels, but the intervals of their pods do. Those of the pods that this is asked for are not packed.
Labels storedLabelsOf(Database& db, std::string_view ns, std::string_view pod) {
  Labels labels;
  for (Rows rows = db.query("SELECT key, value FROM json_each((SELECT labels FROM allocations"
                            " INDEXED BY allocations_by_name WHERE namespace = ? AND pod = ? LIMIT 1))",
                            ns, pod);
       rows.next();) {
    labels.emplace(rows.string(0), rows.string(1));
  }
  return labels;
}

/// Calls `visit` for each series in the table that `filter` matches, until it returns false.
void readSeriesRows(Database& db, const SeriesFilter& filter, const std::function<bool(Series)>& visit) {
  const auto level = filter.level ? std::optional(static_cast<int64_t>(*filter.level)) : std::nullopt;
  Rows rows = db.query(statementFor(filter), level, filter.node, filter.ns, filter.pod, filter.container, filter.cgroup,
                       packedNameOf(filter.workload), filter.from, filter.until);
  while (rows.next()) {
    throwIfCancelled();
    Series series = seriesIn(rows);
    series.otherWorkload = otherWorkloadName({series.ownerKind, series.ownerName}, series.pod,
                                             [&] { return storedLabelsOf(db, series.ns, series.pod); });
    const bool isWanted = isWorkload(series.ownerKind, series.ownerName, filter.workload) ||
                          isOtherName(series.otherWorkload, filter.workload);
    if (isWanted && !visit(std::move(series))) return;
  }
}

/// Where only sums are left, a sample counts at the beginning of its step. So it may lie after the range.
SeriesFilter widenedToWholeStep(Database& db, SeriesFilter filter) {
  const Time until = storable(filter.until);
  filter.until = until + resolutionOf(readHorizons(db), until - 1ms).step - 1ms;
  return filter;
}

/// A cgroup that comes back after it was packed gets a new series. This joins the two, and puts all in order of node.
void joinAndSort(std::vector<Series>& all) {
  const auto isPacked = [](const Series& series) { return !series.packed.empty(); };
  if (std::ranges::any_of(all, isPacked)) {
    std::unordered_map<std::string, size_t> places;
    std::vector<Series> joined;
    joined.reserve(all.size());
    for (Series& series : all) {
      const Names names{.cgroup = series.cgroup, .ns = series.ns, .pod = series.pod, .container = series.container};
      const auto [place, isNew] = places.try_emplace(series.node + " " + identityOf(names), joined.size());
      if (isNew) {
        joined.push_back(std::move(series));
        continue;
      }
      Series& known = joined[place->second];
      known.first = std::min(known.first, series.first);
      known.last = std::max(known.last, series.last);
      std::ranges::move(series.packed, std::back_inserter(known.packed));
    }
    all = std::move(joined);
  }
  std::ranges::stable_sort(all, {}, [](const Series& series) { return std::pair(series.nodeId, series.id); });
}

}  // namespace

void findSeriesInBatches(Database& db, const SeriesFilter& filter,
                         const std::function<void(std::vector<Series>&)>& visit) {
  const SeriesFilter widened = widenedToWholeStep(db, filter);
  std::vector<Series> batch;
  const auto flush = [&] {
    joinAndSort(batch);
    if (!batch.empty()) visit(batch);
    batch.clear();
  };
  readSeriesRows(db, widened, [&](Series series) {
    batch.push_back(std::move(series));
    return true;
  });
  size_t packed = 0;
  readPackedSeries(db, widened, [&](Series series) {
    batch.push_back(std::move(series));
    if (++packed % kPackedSeriesInBatch == 0) flush();
    return true;
  });
  flush();
}

std::vector<Series> findSeries(Database& db, const SeriesFilter& filter) {
  const SeriesFilter widened = widenedToWholeStep(db, filter);
  std::vector<Series> all;
  const auto add = [&](Series series) {
    all.push_back(std::move(series));
    return true;
  };
  readSeriesRows(db, widened, add);
  readPackedSeries(db, widened, add);
  joinAndSort(all);
  return all;
}

bool hasSeries(Database& db, const SeriesFilter& filter) {
  const SeriesFilter widened = widenedToWholeStep(db, filter);
  bool found = false;
  const auto stop = [&](const Series& /*series*/) {
    found = true;
    return false;
  };
  readSeriesRows(db, widened, stop);
  if (!found) readPackedSeries(db, widened, stop);
  return found;
}

}  // namespace allot::history
