#include "aggregator/store/series/series.h"

#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/overlap.h"
#include "aggregator/store/sqlite/digest.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

/// A frame's key has 21 bits for its node.
constexpr int64_t kMaxNodes = (1 << 21) - 1;

std::optional<int64_t> idOfSeries(Database& db, int64_t node, int64_t key) {
  Rows row = db.query("SELECT id FROM series WHERE node = ? AND key = ?", node, key);
  return row.next() ? row.optional(0) : std::nullopt;
}

}  // namespace

std::optional<int64_t> findNodeId(Database& db, std::string_view name) {
  Rows row = db.query("SELECT id FROM nodes WHERE name = ?", name);
  return row.next() ? row.optional(0) : std::nullopt;
}

int64_t nodeId(Database& db, std::string_view name) {
  if (const auto known = findNodeId(db, name)) return *known;
  int64_t id = db.number("SELECT coalesce(max(id), 0) + 1 FROM nodes");
  // Once the numbers have run out, those of nodes that have passed out of history are used again.
  if (id > kMaxNodes) id = db.number("SELECT id - 1 FROM nodes WHERE id > 1 AND id - 1 NOT IN (SELECT id FROM nodes)");
  if (id == 0) fail(Fault::Unreachable, "history holds {} nodes, which is the limit", kMaxNodes);
  db.run("INSERT INTO nodes VALUES (?, ?)", id, name);
  return id;
}

std::string identityOf(const Names& names) {
  if (names.cgroup.empty()) return fmt::format("{} {} {}", names.ns, names.pod, names.container);
  return std::string(names.cgroup);
}

int64_t openSeries(Database& db, int64_t node, const Names& names, Time time) {
  const int64_t key = digestOf(identityOf(names));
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
  static const std::string kSql = fmt::format(
      "UPDATE series INDEXED BY series_by_node_and_time SET until = max(last, ?) WHERE node = ? AND {} = {} AND until "
      "= ?",
      magnitudeOf(), kOpenMagnitude);
  db.run(kSql.c_str(), newestFrame, node, Time::max());
}

void closeSeriesOfSilentNodes(Database& db, Time time) {
  std::vector<int64_t> nodes;
  // Level 3 is Node. Sealing touches a series, so the node has either frames or a recent touch while it reports.
  for (Rows rows = db.query("SELECT node FROM series INDEXED BY series_of_nodes"
                            " WHERE level = 3 AND until = ? AND touched < ?",
                            Time::max(), time);
       rows.next();)
    nodes.push_back(rows.integer(0));
  for (const int64_t node : nodes) {
    if (!extentOfFrames(db, node, Time(), kEndOfTime)) closeSeriesOfNode(db, node, Time());
  }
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

std::optional<Series> seriesWithId(Database& db, int64_t id) {
  static const std::string kSql =
      fmt::format("SELECT {} FROM series JOIN nodes ON nodes.id = node WHERE series.id = ?", kSeriesColumns);
  Rows row = db.query(kSql.c_str(), id);
  return row.next() ? std::optional(seriesIn(row)) : std::nullopt;
}

}  // namespace allot::history
