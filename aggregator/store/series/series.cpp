#include "aggregator/store/series/series.h"

#include <algorithm>

#include "aggregator/store/series/tiers.h"
#include "aggregator/store/sqlite/digest.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

/// A frame's key has 21 bits for its node.
constexpr int64_t kMaxNodes = (1 << 21) - 1;

std::string selectWhere(std::string_view condition) {
  return fmt::format(
      "SELECT level, kind, outside, cgroup, pod_uid, container_id, namespace, pod, container, owner_kind, owner_name,"
      " series.id, node, name, first, last FROM series JOIN nodes ON nodes.id = node WHERE {}",
      condition);
}

Series seriesIn(const Rows& row) {
  return {{.level = static_cast<Level>(row.integer(0)),
           .kind = static_cast<CgroupKind>(row.integer(1)),
           .outside = row.boolean(2),
           .cgroup = row.string(3),
           .podUid = row.string(4),
           .containerId = row.string(5),
           .ns = row.string(6),
           .pod = row.string(7),
           .container = row.string(8),
           .ownerKind = row.string(9),
           .ownerName = row.string(10)},
          row.integer(11),
          row.integer(12),
          row.string(13),
          row.time(14),
          row.time(15)};
}

/// The statement whose first condition lets SQLite use the best index for `filter`.
const char* statementFor(const SeriesFilter& filter) {
  const auto select = [](std::string_view indexedCondition) {
    // Level 2 is Pod, and level 1 is Container.
    return selectWhere(fmt::format(
        "{} AND (?1 IS NULL OR level = ?1 OR (?1 = 2 AND level = 1 AND outside)) AND until >= ?8 AND since < ?9"
        " AND ?2 IN ('', name) AND ?3 IN ('', namespace) AND ?4 IN ('', pod) AND ?5 IN ('', container)"
        " AND ?6 IN ('', cgroup) AND ?7 IN ('', lower(owner_name))",
        indexedCondition));
  };
  static const std::string kOfNode = select("name = ?2");
  static const std::string kOfPod = select("namespace = ?3 AND pod = ?4");
  static const std::string kOfNamespace = select("namespace = ?3");
  static const std::string kOfAll = select("1");
  if (!filter.node.empty()) return kOfNode.c_str();
  // A node's own series is indexed under an empty namespace and pod.
  if (filter.level == Level::Node) return kOfPod.c_str();
  if (filter.ns.empty()) return kOfAll.c_str();
  return filter.pod.empty() ? kOfNamespace.c_str() : kOfPod.c_str();
}

std::optional<int64_t> idOfSeries(Database& db, int64_t node, int64_t key) {
  Rows row = db.query("SELECT id FROM series WHERE node = ? AND key = ?", node, key);
  return row.next() ? row.optional(0) : std::nullopt;
}

}  // namespace

int64_t nodeId(Database& db, std::string_view name) {
  if (Rows row = db.query("SELECT id FROM nodes WHERE name = ?", name); row.next()) return row.integer(0);
  int64_t id = db.number("SELECT coalesce(max(id), 0) + 1 FROM nodes");
  // Once the numbers have run out, those of nodes that have passed out of history are used again.
  if (id > kMaxNodes) id = db.number("SELECT id - 1 FROM nodes WHERE id > 1 AND id - 1 NOT IN (SELECT id FROM nodes)");
  if (id == 0) fail(Fault::Unreachable, "history holds {} nodes, which is the limit", kMaxNodes);
  db.run("INSERT INTO nodes VALUES (?, ?)", id, name);
  return id;
}

int64_t openSeries(Database& db, int64_t node, const Names& names, Time time) {
  const int64_t key =
      digestOf(names.cgroup.empty() ? fmt::format("{} {} {}", names.ns, names.pod, names.container) : names.cgroup);
  const auto level = static_cast<int64_t>(names.level);
  if (const auto id = idOfSeries(db, node, key)) {
    db.run(
        "UPDATE series SET level = max(level, ?), outside = max(outside, ?),"
        " namespace = coalesce(nullif(?, ''), namespace), pod = coalesce(nullif(?, ''), pod),"
        " container = coalesce(nullif(?, ''), container), owner_kind = coalesce(nullif(?, ''), owner_kind),"
        " owner_name = coalesce(nullif(?, ''), owner_name), touched = ?, since = min(since, ?), until = ? WHERE id = ?",
        level, int64_t{names.outside}, names.ns, names.pod, names.container, names.ownerKind, names.ownerName, now(),
        time, Time::max(), *id);
    return *id;
  }
  db.run(
      "INSERT INTO series (node, key, level, kind, outside, cgroup, pod_uid, container_id, namespace, pod, container,"
      " owner_kind, owner_name, first, last, since, until, touched)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?14, ?14, ?15, ?16)",
      node, key, level, static_cast<int64_t>(names.kind), int64_t{names.outside}, names.cgroup, names.podUid,
      names.containerId, names.ns, names.pod, names.container, names.ownerKind, names.ownerName, time, Time::max(),
      now());
  return db.lastRow();
}

void closeSeries(Database& db, int64_t id, Time newestFrame) {
  db.run("UPDATE series SET until = max(last, ?) WHERE id = ?", newestFrame, id);
}

void closeSeriesOfNode(Database& db, int64_t node, Time newestFrame) {
  db.run("UPDATE series SET until = max(last, ?) WHERE node = ? AND until = ?", newestFrame, node, Time::max());
}

std::vector<Series> findSeries(Database& db, const SeriesFilter& filter) {
  const auto level = filter.level ? std::optional(static_cast<int64_t>(*filter.level)) : std::nullopt;
  const std::string workloadName = lowercase(filter.workload.substr(filter.workload.find('/') + 1));
  // Where only sums are left, a sample counts at the beginning of its hour.
  const Time until = storable(filter.until) + kTiers[kHours].step;
  Rows rows = db.query(statementFor(filter), level, filter.node, filter.ns, filter.pod, filter.container, filter.cgroup,
                       workloadName, filter.from, until);
  std::vector<Series> found;
  while (rows.next()) {
    if (isWorkload(rows.text(9), rows.text(10), filter.workload)) found.push_back(seriesIn(rows));
  }
  std::ranges::stable_sort(found, {}, &Series::nodeId);
  return found;
}

std::optional<Series> seriesWithId(Database& db, int64_t id) {
  static const std::string kSql = selectWhere("series.id = ?");
  Rows row = db.query(kSql.c_str(), id);
  return row.next() ? std::optional(seriesIn(row)) : std::nullopt;
}

}  // namespace allot::history
