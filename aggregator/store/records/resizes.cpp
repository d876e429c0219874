#include "aggregator/store/records/resizes.h"

#include "aggregator/cluster/decode/sizing.h"

#define RESIZE_COLUMNS \
  "namespace, pod, pod_uid, node, owner_kind, owner_name, action, policy, time, before, after, evidence"

namespace allot::history {

void saveResize(Database& db, const StoredResize& resize) {
  const ResizeRecord& record = resize.record;
  db.run("INSERT OR IGNORE INTO resizes (" RESIZE_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", resize.ns,
         resize.pod, resize.podUid, resize.node, resize.workload.kind, resize.workload.name, nameOf(record.action),
         record.policy, record.time, json::toText(record.before), json::toText(record.wanted), record.evidence);
}

std::vector<StoredResize> readResizes(Database& db, const ResizeFilter& filter, int64_t limit) {
  Rows rows = db.query("SELECT " RESIZE_COLUMNS
                       " FROM resizes WHERE ?1 IN ('', namespace) AND ?2 IN ('', pod)"
                       " AND (?3 IN ('', owner_name) OR lower(?3) = lower(owner_kind || '/' || owner_name))"
                       " AND time >= ?4 AND time < ?5 ORDER BY time DESC, rowid DESC LIMIT ?6",
                       filter.ns, filter.pod, filter.workload, filter.from, filter.until, limit);
  json::Parser parser;
  std::vector<StoredResize> resizes;
  while (rows.next()) {
    const auto* action = std::ranges::find(ResizeRecord::kActions, rows.text(6));
    if (action == ResizeRecord::kActions.end()) continue;
    ResizeRecord record{static_cast<ResizeRecord::Action>(action - ResizeRecord::kActions.begin()), rows.string(7),
                        rows.time(8)};
    record.before = readPodSize(parser.parse(rows.text(9)));
    record.wanted = readPodSize(parser.parse(rows.text(10)));
    record.evidence = rows.string(11);
    resizes.push_back({rows.string(0),
                       rows.string(1),
                       rows.string(2),
                       rows.string(3),
                       {rows.string(4), rows.string(5)},
                       std::move(record)});
  }
  std::ranges::reverse(resizes);
  return resizes;
}

}  // namespace allot::history
