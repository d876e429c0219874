#include "aggregator/history/decisions.h"

#include <algorithm>

#include "shared/json/writer.h"

namespace allot::history {

void saveDecision(Database& db, const PodDecision& it) {
  const std::string record = json::objectText([&](json::Writer& out) {
    out.field("time", it.time);
    out.field("action", it.action);
    out.field("namespace", it.ns);
    out.field("pod", it.pod);
    out.field("podCreated", it.created);
    out.fieldOrNull("policy", it.policy);
    out.fieldOrNull("subset", it.subset);
    out.fieldOrNull("node", it.node);
    out.field("message", it.message);
    out.field("reasons", it.reasons);
  });
  db.run("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)", it.podUid, it.action, it.time, it.ns, it.pod,
         it.policy, record);
}

void forgetDecision(Database& db, const PodDecision& it) {
  db.run("DELETE FROM decisions WHERE pod_uid = ? AND action = ?", it.podUid, it.action);
}

std::vector<std::string> readDecisions(Database& db, const DecisionFilter& filter, int64_t limit) {
  std::vector<std::string> records;
  for (Rows rows = db.query(
           "SELECT record FROM decisions WHERE ?1 IN ('', namespace) AND ?2 IN ('', pod) AND ?3 IN ('', policy)"
           " AND time >= ?4 AND time < ?5 ORDER BY time DESC, rowid DESC LIMIT ?6",
           filter.ns, filter.pod, filter.policy, filter.from, filter.until, limit);
       rows.next();) {
    records.emplace_back(rows.text(0));
  }
  std::ranges::reverse(records);
  return records;
}

}  // namespace allot::history
