#include "aggregator/store/records/kills.h"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "aggregator/store/records/allocations.h"
#include "shared/base/error.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

// The columns in the order of Kill's members, followed by `agent_id`.
#define KILL_COLUMNS                                                                                         \
  "id, kind, time, node, cgroup, pod_uid, container_id, namespace, pod, container, process, pid, processes," \
  " process_memory, scope, memory_limit, limit_cgroup, inferred, sources, message, memory, largest, agent_id"
#define SELECT_KILLS "SELECT " KILL_COLUMNS ", sequence, above_name, above_used, above_request FROM kills WHERE "
#define MATCHING                                                                                                       \
  "?1 IN ('', node) AND ?2 IN ('', namespace) AND ?3 IN ('', pod) AND ?4 IN ('', container) AND ?5 IN ('', kind) AND " \
  "?6 IN ('', cause) "
// ?9 is the workload, and ?10 what `killedPodsOfWorkload` gives.
#define OF_WORKLOAD                                                                                                 \
  "(?9 = '' OR EXISTS (SELECT 1 FROM allocations its WHERE its.namespace = kills.namespace AND its.pod = kills.pod" \
  " AND lower(?9) IN (lower(owner_name), lower(owner_kind || '/' || owner_name)))"                                  \
  " OR namespace || '/' || pod IN (SELECT value FROM json_each(?10))) "

namespace allot::history {
namespace {

// The stored names, in the order of KillKind and of KillScope.
using EnumNames = std::array<std::string_view, 3>;
constexpr EnumNames kKinds{"oom-kill", "eviction", "systemd-oomd"};
constexpr EnumNames kScopes{"own", "parent", "node"};

template <class Enum>
Enum enumNamed(std::string_view name, const EnumNames& names) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) fail(Fault::Internal, "a stored kill is damaged: it has {}", quote(name));
  return static_cast<Enum>(found - names.begin());
}

std::string encodeMemory(const std::vector<MemorySample>& samples) {
  std::vector<std::vector<int64_t>> pairs;
  pairs.reserve(samples.size());
  for (const MemorySample& sample : samples)
    pairs.push_back({sample.time.time_since_epoch().count(), sample.used.value});
  return json::toText(pairs);
}

std::vector<MemorySample> decodeMemory(const json::Value& list) {
  std::vector<MemorySample> samples;
  for (const json::Value& item : list.items()) {
    const std::vector<json::Value> pair = item.items();
    samples.push_back({Time(Duration(pair.at(0).integer().value_or(0))), Bytes(pair.at(1).integer().value_or(0))});
  }
  return samples;
}

std::string encodeUsers(const std::vector<MemoryUser>& users) {
  json::Writer out;
  out.array([&] {
    for (const MemoryUser& user : users) {
      out.object([&] {
        out.field("cgroup", user.cgroup);
        out.field("namespace", user.ns);
        out.field("pod", user.pod);
        out.field("container", user.container);
        out.field("used", user.used.value);
      });
    }
  });
  return out.take();
}

std::vector<MemoryUser> decodeUsers(const json::Value& list) {
  std::vector<MemoryUser> users;
  for (const json::Value& user : list.items()) {
    users.push_back({user["cgroup"].string(), user["namespace"].string(), user["pod"].string(),
                     user["container"].string(), Bytes(user["used"].integer().value_or(0))});
  }
  return users;
}

Kill killIn(const Rows& row, json::Parser& parser) {
  return {.id = row.string(0),
          .kind = enumNamed<KillKind>(row.text(1), kKinds),
          .time = row.time(2),
          .node = row.string(3),
          .cgroup = row.string(4),
          .podUid = row.string(5),
          .containerId = row.string(6),
          .ns = row.string(7),
          .pod = row.string(8),
          .container = row.string(9),
          .process = row.string(10),
          .pid = row.optional(11),
          .processes = row.optional(12),
          .processMemory = unitOf<Bytes>(row.optional(13)),
          .scope = enumNamed<KillScope>(row.text(14), kScopes),
          .limit = unitOf<Bytes>(row.optional(15)),
          .limitCgroup = row.string(16),
          .inferred = row.boolean(17),
          .sources = parser.parse(row.text(18)).strings(),
          .message = row.string(19),
          .memory = decodeMemory(parser.parse(row.text(20))),
          .largest = decodeUsers(parser.parse(row.text(21)))};
}

std::vector<StoredKill> readKills(Rows rows) {
  std::vector<StoredKill> all;
  json::Parser parser;
  while (rows.next()) {
    StoredKill stored{.sequence = rows.integer(23), .kill = killIn(rows, parser)};
    if (!rows.text(22).empty()) stored.agentId = rows.string(22);
    if (!rows.text(24).empty())
      stored.kill.furthestAboveRequest = {rows.string(24), Bytes(rows.integer(25)), Bytes(rows.integer(26))};
    all.push_back(std::move(stored));
  }
  return all;
}

/// Of the pods that have a kill which `filter` matches, those of its workload, as a JSON list of NAMESPACE/NAME.
/// Only the time around the kills is searched, because an interval in a pack has no index of its own.
std::string killedPodsOfWorkload(Database& db, const KillFilter& filter) {
  if (filter.workload.empty()) return "[]";
  constexpr Duration kAroundKills = 24h;
  AllocationFilter intervals{
      .ns = filter.ns, .workload = filter.workload, .pod = filter.pod, .from = Time::max(), .until = Time::min()};
  std::set<std::string> killed;
  for (Rows rows = db.query("SELECT namespace || '/' || pod, time FROM kills WHERE " MATCHING
                            "AND time >= ?7 AND time <= ?8 AND pod != ''",
                            filter.node, filter.ns, filter.pod, filter.container, filter.kind, filter.cause,
                            filter.from, filter.until);
       rows.next();) {
    killed.insert(rows.string(0));
    intervals.from = std::min(intervals.from, rows.time(1) - kAroundKills);
    intervals.until = std::max(intervals.until, rows.time(1) + kAroundKills);
  }
  if (killed.empty()) return "[]";
  std::vector<std::string> pods;
  readAllocations(db, intervals, [&](const AllocationInterval& interval) {
    if (auto pod = killed.extract(interval.ns + "/" + interval.pod)) pods.push_back(std::move(pod.value()));
  });
  return json::toText(pods);
}

void countKill(Database& db, const Kill& kill) {
  const std::string_view kind = nameOf(kill.kind);
  const std::string_view cause = causeOf(kill.scope);
  const int64_t counted =
      db.run("UPDATE kill_totals SET count = count + 1 WHERE (node, namespace, kind, cause) = (?, ?, ?, ?)", kill.node,
             kill.ns, kind, cause);
  if (counted > 0) return;
  const bool hasRoom = db.number("SELECT count(*) FROM kill_totals") < kMaxKillTotals;
  db.run("INSERT INTO kill_totals VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
         hasRoom ? kill.node : "(other)", hasRoom ? kill.ns : "(other)", kind, cause);
}

}  // namespace

bool hasKill(Database& db, std::string_view node, std::string_view id) {
  return db
      .query(
          "SELECT 1 FROM kills WHERE node = ?1 AND id = ?2 UNION SELECT 1 FROM kills WHERE node = ?1 AND agent_id = ?2",
          node, id)
      .next();
}

void saveKill(Database& db, const StoredKill& stored) {
  const Kill& kill = stored.kill;
  const bool isNew = stored.sequence == 0;
  const std::optional<AboveRequest>& above = kill.furthestAboveRequest;
  db.run("REPLACE INTO kills (" KILL_COLUMNS
         ", cause, sequence, above_name, above_used, above_request, announced)"
         " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?25, ?, ?, ?,"
         " coalesce((SELECT announced FROM kills WHERE sequence = ?25), 0))",
         kill.id, kKinds.at(static_cast<size_t>(kill.kind)), kill.time, kill.node, kill.cgroup, kill.podUid,
         kill.containerId, kill.ns, kill.pod, kill.container, kill.process, kill.pid, kill.processes,
         kill.processMemory, kScopes.at(static_cast<size_t>(kill.scope)), kill.limit, kill.limitCgroup,
         int64_t{kill.inferred}, json::toText(kill.sources), kill.message, encodeMemory(kill.memory),
         encodeUsers(kill.largest), stored.agentId, causeOf(kill.scope),
         isNew ? std::nullopt : std::optional(stored.sequence), above ? std::optional(above->name) : std::nullopt,
         above ? std::optional(above->used) : std::nullopt, above ? std::optional(above->request) : std::nullopt);
  if (isNew) countKill(db, kill);
}

std::vector<StoredKill> newestKills(Database& db, const KillFilter& filter, int64_t beforeSequence, int64_t limit) {
  return readKills(db.query(SELECT_KILLS MATCHING "AND time >= ?7 AND (time, sequence) < (?8, ?11) AND " OF_WORKLOAD
                                                  "ORDER BY time DESC, sequence DESC LIMIT ?12",
                            filter.node, filter.ns, filter.pod, filter.container, filter.kind, filter.cause,
                            filter.from, filter.until, filter.workload, killedPodsOfWorkload(db, filter),
                            beforeSequence, limit));
}

KillTable listKills(Database& db, const KillFilter& filter, const KillListing& listing) {
  constexpr std::array<std::string_view, 5> kOrders{"newest", "victim", "process", "node", "count"};
  // Beside max(), SQLite takes a group's plain columns from the row that has the maximum.
  const char* sql =
      db.keep(fmt::format("SELECT sequence, count(*) AS count, max(time) AS newest, iif(pod = '', cgroup, namespace || "
                          "'/' || pod) AS victim"
                          " FROM kills WHERE " MATCHING "AND time >= ?7 AND time < ?8 AND " OF_WORKLOAD
                          "GROUP BY {} ORDER BY {} {}, newest DESC, sequence DESC",
                          listing.byVictim ? "victim, iif(pod = '', node, '')" : "sequence",
                          kOrders.at(static_cast<size_t>(listing.order)), listing.descending ? "DESC" : "ASC"));
  KillTable table;
  for (Rows rows = db.query(sql, filter.node, filter.ns, filter.pod, filter.container, filter.kind, filter.cause,
                            filter.from, filter.until, filter.workload, killedPodsOfWorkload(db, filter));
       rows.next(); ++table.total) {
    if (table.total < listing.offset || std::ssize(table.newest) == listing.limit) continue;
    for (StoredKill& stored : readKills(db.query(SELECT_KILLS "sequence = ?", rows.integer(0)))) {
      table.newest.push_back(std::move(stored));
      table.counts.push_back(rows.integer(1));
    }
  }
  return table;
}

std::vector<StoredKill> killsAfter(Database& db, const KillFilter& filter, int64_t sequence, int64_t limit) {
  return readKills(db.query(
      SELECT_KILLS MATCHING "AND +time >= ?7 AND +time < ?8 AND sequence > ?9 ORDER BY sequence LIMIT ?10", filter.node,
      filter.ns, filter.pod, filter.container, filter.kind, filter.cause, filter.from, filter.until, sequence, limit));
}

std::vector<StoredKill> killsOfPod(Database& db, std::string_view podUid) {
  return readKills(db.query(SELECT_KILLS "pod_uid = ? ORDER BY time DESC LIMIT 200", podUid));
}

int64_t lastKillSequence(Database& db) { return db.number("SELECT max(sequence) FROM kills"); }

std::vector<StoredKill> unannouncedKills(Database& db, Time from) {
  return readKills(db.query(
      SELECT_KILLS "time >= ? AND announced = 0 AND pod != '' AND kind != 'eviction' ORDER BY time LIMIT 100", from));
}

void markAnnounced(Database& db, int64_t sequence) {
  db.run("UPDATE kills SET announced = 1 WHERE sequence = ?", sequence);
}

std::vector<KillTotal> killTotals(Database& db) {
  std::vector<KillTotal> totals;
  for (Rows rows = db.query("SELECT node, namespace, kind, cause, count FROM kill_totals"); rows.next();) {
    totals.push_back({rows.string(0), rows.string(1), rows.string(2), rows.string(3), rows.integer(4)});
  }
  return totals;
}

}  // namespace allot::history
