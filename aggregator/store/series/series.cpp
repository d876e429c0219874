#include "aggregator/store/series/series.h"

#include <algorithm>
#include <array>

#include "aggregator/store/sqlite/digest.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

/// A frame's key has 21 bits for its node.
constexpr int64_t kMaxNodes = (1 << 21) - 1;

std::string selecting(std::string_view condition) {
  return fmt::format(
      "SELECT level, kind, outside, cgroup, pod_uid, container_id, namespace, pod, container, owner_kind, owner_name,"
      " series.id, node, name, first, last FROM series JOIN nodes ON nodes.id = node WHERE {}",
      condition);
}

Series seriesIn(const Rows& row) {
  const auto text = [&](int column) { return std::string(row.text(column)); };
  return {{static_cast<Level>(row.integer(0)), static_cast<CgroupKind>(row.integer(1)), row.integer(2) != 0, text(3),
           text(4), text(5), text(6), text(7), text(8), text(9), text(10)},
          row.integer(11),
          row.integer(12),
          text(13),
          row.time(14),
          row.time(15)};
}

}  // namespace

std::string_view nameOf(Level level) {
  constexpr std::array kNames{"cgroup", "container", "pod", "node"};
  return kNames.at(static_cast<size_t>(level));
}

int64_t nodeId(Database& db, std::string_view name) {
  if (Rows row = db.query("SELECT id FROM nodes WHERE name = ?", name); row.next()) return row.integer(0);
  // The numbers of nodes that have passed out of history are used again.
  int64_t id = db.number("SELECT coalesce(max(id), 0) + 1 FROM nodes");
  if (id > kMaxNodes) id = db.number("SELECT id - 1 FROM nodes WHERE id > 1 AND id - 1 NOT IN (SELECT id FROM nodes)");
  if (id == 0) fail(Fault::Unreachable, "history holds {} nodes, which is the limit", kMaxNodes);
  db.run("INSERT INTO nodes VALUES (?, ?)", id, name);
  return id;
}

int64_t seriesId(Database& db, int64_t node, const Names& names, Time time) {
  const int64_t key =
      digestOf(names.cgroup.empty() ? fmt::format("{} {} {}", names.ns, names.pod, names.container) : names.cgroup);
  const auto level = static_cast<int64_t>(names.level), kind = static_cast<int64_t>(names.kind);
  std::optional<int64_t> id;
  if (Rows row = db.query("SELECT id FROM series WHERE node = ? AND key = ?", node, key); row.next())
    id = row.integer(0);
  if (!id) {
    db.run("INSERT INTO series VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?14, ?15)",
           node, key, level, kind, int64_t{names.outside}, names.cgroup, names.podUid, names.containerId, names.ns,
           names.pod, names.container, names.ownerKind, names.ownerName, time, now());
    return db.lastRow();
  }
  db.run(
      "UPDATE series SET level = max(level, ?), outside = max(outside, ?), namespace = coalesce(nullif(?, ''), "
      "namespace),"
      " pod = coalesce(nullif(?, ''), pod), container = coalesce(nullif(?, ''), container),"
      " owner_kind = coalesce(nullif(?, ''), owner_kind), owner_name = coalesce(nullif(?, ''), owner_name),"
      " touched = ? WHERE id = ?",
      level, int64_t{names.outside}, names.ns, names.pod, names.container, names.ownerKind, names.ownerName, now(), id);
  return *id;
}

bool isWorkload(std::string_view kind, std::string_view name, std::string_view wanted) {
  return wanted.empty() || name == wanted ||
         (kind.size() + 1 + name.size() == wanted.size() &&
          lowercase(fmt::format("{}/{}", kind, name)) == lowercase(wanted));
}

std::vector<Series> findSeries(Database& db, const SeriesFilter& filter) {
  static constexpr std::string_view kRest =
      " AND (?1 IS NULL OR level = ?1 OR (?1 = 2 AND level = 1 AND outside)) AND ?2 IN ('', name)"
      " AND ?3 IN ('', namespace) AND ?4 IN ('', pod) AND ?5 IN ('', container) AND ?6 IN ('', cgroup)"
      " AND ?7 IN ('', lower(owner_name))";
  const auto with = [](std::string_view indexed) { return selecting(fmt::format("{}{}", indexed, kRest)); };
  static const std::string kOfPod = with("namespace = ?3 AND pod = ?4"), kOfNode = with("name = ?2"),
                           kOfNamespace = with("namespace = ?3"), kOfAll = with("1");
  const bool nodes = filter.level == Level::Node;
  const std::string& sql = !filter.node.empty()                                   ? kOfNode
                           : nodes || (!filter.ns.empty() && !filter.pod.empty()) ? kOfPod
                           : !filter.ns.empty()                                   ? kOfNamespace
                                                                                  : kOfAll;
  const auto level = filter.level ? std::optional(static_cast<int64_t>(*filter.level)) : std::nullopt;
  std::vector<Series> found;
  for (Rows rows = db.query(sql.c_str(), level, filter.node, filter.ns, filter.pod, filter.container, filter.cgroup,
                            lowercase(filter.workload.substr(filter.workload.find('/') + 1)));
       rows.next();) {
    if (isWorkload(rows.text(9), rows.text(10), filter.workload)) found.push_back(seriesIn(rows));
  }
  std::ranges::stable_sort(found, {}, &Series::nodeId);
  return found;
}

std::optional<Series> seriesWithId(Database& db, int64_t id) {
  static const std::string kSql = selecting("series.id = ?");
  Rows row = db.query(kSql.c_str(), id);
  return row.next() ? std::optional(seriesIn(row)) : std::nullopt;
}

}  // namespace allot::history
