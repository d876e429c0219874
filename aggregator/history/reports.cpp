#include "aggregator/history/reports.h"

#include "shared/base/compress.h"

namespace allot::history {

bool noteReport(Database& db, const Report& report, Time received) {
  return db.run("INSERT OR IGNORE INTO reports VALUES (?, ?, ?, ?)", report.node, report.spool, report.sequence,
                received) > 0;
}

void saveLatest(Database& db, std::string_view node, Time seen, std::string_view report) {
  db.run("INSERT OR REPLACE INTO latest VALUES (?, ?, ?)", node, seen, Blob{compress(report)});
}

std::vector<Latest> loadLatest(Database& db) {
  std::vector<Latest> all;
  for (Rows rows = db.query("SELECT seen, report FROM latest"); rows.next();)
    all.push_back({rows.time(0), decompress(rows.text(1))});
  return all;
}

}  // namespace allot::history
