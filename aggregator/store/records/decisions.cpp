#include "aggregator/store/records/decisions.h"

#include <algorithm>

#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::history {
namespace {

std::string encodeReasons(const Reasons& reasons) {
  json::Writer out;
  out.array([&] {
    for (const auto& entry : reasons) {
      out.object([&] {
        out.field("code", entry.first.code);
        out.field("subject", entry.first.subject);
        out.field("text", entry.first.text);
        out.field("nodes", entry.second);
      });
    }
  });
  return out.take();
}

Reasons decodeReasons(const json::Value& list) {
  Reasons reasons;
  for (const json::Value& item : list.items()) {
    const Reason reason(item["code"].text(), item["subject"].string(), item["text"].string());
    reasons[reason] = item["nodes"].integer().value_or(0);
  }
  return reasons;
}

}  // namespace

void saveDecision(Database& db, const PodDecision& decision) {
  db.run(
      "INSERT OR REPLACE INTO decisions (pod_uid, action, time, namespace, pod, pod_created, policy, subset, node,"
      " message, reasons) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      decision.podUid, decision.action, decision.time, decision.ns, decision.pod, decision.created, decision.policy,
      decision.subset, decision.node, decision.message, encodeReasons(decision.reasons));
}

void forgetDecision(Database& db, const PodDecision& decision) {
  db.run("DELETE FROM decisions WHERE pod_uid = ? AND action = ?", decision.podUid, decision.action);
}

std::vector<PodDecision> readDecisions(Database& db, const DecisionFilter& filter, int64_t limit) {
  Rows rows = db.query(
      "SELECT time, action, namespace, pod, pod_uid, policy, subset, node, message, reasons, pod_created FROM decisions"
      " WHERE ?1 IN ('', namespace) AND ?2 IN ('', pod) AND ?3 IN ('', policy) AND time >= ?4 AND time < ?5"
      " ORDER BY time DESC, rowid DESC LIMIT ?6",
      filter.ns, filter.pod, filter.policy, filter.from, filter.until, limit);
  std::vector<PodDecision> decisions;
  json::Parser parser;
  while (rows.next()) {
    decisions.push_back({.time = rows.time(0),
                         .action = rows.string(1),
                         .ns = rows.string(2),
                         .pod = rows.string(3),
                         .podUid = rows.string(4),
                         .policy = rows.string(5),
                         .subset = rows.string(6),
                         .node = rows.string(7),
                         .message = rows.string(8),
                         .reasons = decodeReasons(parser.parse(rows.text(9))),
                         .created = rows.optionalTime(10)});
  }
  std::ranges::reverse(decisions);
  return decisions;
}

}  // namespace allot::history
