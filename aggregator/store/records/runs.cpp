#include "aggregator/store/records/runs.h"

namespace allot::history {

void saveHeartbeat(Database& db, Time began, Time time) {
  db.run("INSERT OR REPLACE INTO runs VALUES (?, ?)", began, time);
}

std::optional<Time> lastHeartbeat(Database& db) {
  Rows row = db.query("SELECT max(seen) FROM runs");
  return row.next() ? row.optionalTime(0) : std::nullopt;
}

std::vector<Gap> gapsIn(Database& db, Time from, Time until) {
  Rows rows = db.query(
      "SELECT ended, began FROM (SELECT lag(seen) OVER (ORDER BY began) AS ended, began FROM runs)"
      " WHERE ended < ? AND began > ? AND ended < began",
      until, from);
  std::vector<Gap> gaps;
  while (rows.next()) gaps.push_back({rows.time(0), rows.time(1)});
  return gaps;
}

}  // namespace allot::history
