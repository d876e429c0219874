#include "aggregator/store/records/kills.h"

#include "shared/json/value.h"
#include "shared/json/writer.h"

#define SELECT_KILLS "SELECT sequence, record, agent_id FROM kills WHERE "
#define MATCHING                                                                                                       \
  "?1 IN ('', node) AND ?2 IN ('', namespace) AND ?3 IN ('', pod) AND ?4 IN ('', container) AND ?5 IN ('', kind) AND " \
  "?6 IN ('', cause) "

namespace allot::history {
namespace {

std::vector<StoredKill> readAll(Rows rows) {
  std::vector<StoredKill> all;
  json::Parser parser;
  while (rows.next()) {
    all.push_back({rows.integer(0), readKill(parser.parse(rows.text(1)))});
    if (!rows.text(2).empty()) all.back().agentId = rows.text(2);
  }
  return all;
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
  const std::string record = json::toText(kill);
  if (stored.sequence != 0) {
    db.run(
        "UPDATE kills SET agent_id = ?, time = ?, cause = ?, namespace = ?, pod = ?, container = ?, record = ? WHERE "
        "sequence = ?",
        stored.agentId, kill.time, causeOf(kill.scope), kill.ns, kill.pod, kill.container, record, stored.sequence);
    return;
  }
  db.run("INSERT INTO kills VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)", kill.node, kill.id, stored.agentId,
         kill.time, nameOf(kill.kind), causeOf(kill.scope), kill.ns, kill.pod, kill.container, kill.podUid, record);
  if (db.run("UPDATE kill_totals SET count = count + 1 WHERE (node, namespace, kind, cause) = (?, ?, ?, ?)", kill.node,
             kill.ns, nameOf(kill.kind), causeOf(kill.scope)) > 0)
    return;
  const bool room = db.number("SELECT count(*) FROM kill_totals") < kMaxKillTotals;
  db.run("INSERT INTO kill_totals VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
         room ? kill.node : "(other)", room ? kill.ns : "(other)", nameOf(kill.kind), causeOf(kill.scope));
}

std::vector<StoredKill> newestKills(Database& db, const KillFilter& f, int64_t beforeSequence, int64_t limit) {
  return readAll(
      db.query(SELECT_KILLS MATCHING
               "AND time >= ?7 AND (time, sequence) < (?8, ?9) AND (?11 = '' OR EXISTS (SELECT 1 FROM promises its"
               " WHERE its.namespace = kills.namespace AND its.pod = kills.pod"
               " AND lower(?11) IN (lower(owner_name), lower(owner_kind || '/' || owner_name))))"
               " ORDER BY time DESC, sequence DESC LIMIT ?10",
               f.node, f.ns, f.pod, f.container, f.kind, f.cause, f.from, f.until, beforeSequence, limit, f.workload));
}

std::vector<StoredKill> killsAfter(Database& db, const KillFilter& f, int64_t sequence, int64_t limit) {
  return readAll(db.query(SELECT_KILLS MATCHING
                          "AND +time >= ?7 AND +time < ?8 AND sequence > ?9 ORDER BY sequence LIMIT ?10",
                          f.node, f.ns, f.pod, f.container, f.kind, f.cause, f.from, f.until, sequence, limit));
}

std::vector<StoredKill> killsOfPod(Database& db, std::string_view podUid) {
  return readAll(db.query(SELECT_KILLS "pod_uid = ? ORDER BY time DESC LIMIT 200", podUid));
}

int64_t lastKillSequence(Database& db) {
  Rows rows = db.query("SELECT max(sequence) FROM kills");
  return rows.next() ? rows.integer(0) : 0;
}

std::vector<StoredKill> unannouncedKills(Database& db, Time from) {
  return readAll(db.query(
      SELECT_KILLS "time >= ? AND announced = 0 AND pod != '' AND kind != 'eviction' ORDER BY time LIMIT 100", from));
}

void markAnnounced(Database& db, int64_t sequence) {
  db.run("UPDATE kills SET announced = 1 WHERE sequence = ?", sequence);
}

std::vector<KillTotal> killTotals(Database& db) {
  std::vector<KillTotal> totals;
  for (Rows rows = db.query("SELECT node, namespace, kind, cause, count FROM kill_totals"); rows.next();) {
    const auto text = [&](int column) { return std::string(rows.text(column)); };
    totals.push_back({text(0), text(1), text(2), text(3), rows.integer(4)});
  }
  return totals;
}

}  // namespace allot::history
