#include "aggregator/store/records/decisions.h"

#include "shared/json/writer.h"

namespace allot::history {

void saveDecision(Database& db, const PodDecision& decision) {
  const std::string record = json::objectText([&](json::Writer& out) {
    out.field("time", decision.time);
    out.field("action", decision.action);
    out.field("namespace", decision.ns);
    out.field("pod", decision.pod);
    out.field("podCreated", decision.created);
    out.fieldOrNull("policy", decision.policy);
    out.fieldOrNull("subset", decision.subset);
    out.fieldOrNull("node", decision.node);
    out.field("message", decision.message);
    out.field("reasons", countsByText(decision.reasons));
  });
  db.run("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)", decision.podUid, decision.action,
         decision.time, decision.ns, decision.pod, decision.policy, record);
}

void forgetDecision(Database& db, const PodDecision& decision) {
  db.run("DELETE FROM decisions WHERE pod_uid = ? AND action = ?", decision.podUid, decision.action);
}

std::vector<std::string> readDecisions(Database& db, const DecisionFilter& filter, int64_t limit) {
  return oldestFirst(
      db.query("SELECT record FROM decisions WHERE ?1 IN ('', namespace) AND ?2 IN ('', pod) AND ?3 IN ('', policy)"
               " AND time >= ?4 AND time < ?5 ORDER BY time DESC, rowid DESC LIMIT ?6",
               filter.ns, filter.pod, filter.policy, filter.from, filter.until, limit));
}

}  // namespace allot::history
