#include "aggregator/store/records/firings.h"

#include "shared/json/writer.h"

namespace allot::history {

void saveFiring(Database& db, const Firing& firing, std::string_view result, std::string_view message, Time recorded) {
  const std::string record = json::objectText([&](json::Writer& out) {
    writeFields(out, firing);
    out.field("result", result);
    out.field("message", message);
    out.field("recorded", recorded);
  });
  const Meta& meta = firing.schedule->meta;
  db.run("INSERT OR IGNORE INTO firings VALUES (?, ?, ?, ?, ?, ?, ?)", meta.ns, meta.name, meta.uid, firing.job->name,
         firing.time, result, record);
}

bool hasSucceeded(Database& db, const Firing& firing) {
  const Meta& meta = firing.schedule->meta;
  return db
      .query(
          "SELECT 1 FROM firings WHERE namespace = ? AND name = ? AND uid = ? AND job = ? AND time = ? AND result = "
          "'Succeed'",
          meta.ns, meta.name, meta.uid, firing.job->name, firing.time)
      .next();
}

std::vector<std::string> readFirings(Database& db, std::string_view ns, std::string_view name, Time from, Time until,
                                     int64_t limit) {
  return oldestFirst(db.query(
      "SELECT record FROM firings WHERE ?1 IN ('', namespace) AND ?2 IN ('', name) AND time >= ?3 AND time < ?4"
      " ORDER BY time DESC, rowid DESC LIMIT ?5",
      ns, name, from, until, limit));
}

}  // namespace allot::history
