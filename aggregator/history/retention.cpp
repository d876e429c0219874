#include "aggregator/history/retention.h"

#include <algorithm>
#include <vector>

#include "aggregator/history/series.h"

namespace allot::history {

void prune(Database& db, Time present, Duration retention, const std::stop_token& stop) {
  const Time oldest = present - retention, oldestSample = present - std::min(retention, kKeepSamples);
  for (int64_t after = 0; after >= 0 && !stop.stop_requested();) {
    db.transact([&] {
      std::vector<int64_t> batch;
      for (Rows rows = db.query("SELECT id FROM series WHERE id > ? ORDER BY id LIMIT 200", after); rows.next();)
        batch.push_back(rows.integer(0));
      for (const int64_t id : batch) {
        db.run("DELETE FROM samples WHERE series = ? AND time < ?", id, oldestSample);
        db.run("DELETE FROM rollups WHERE series = ? AND time < ?", id, oldest - kRollupStep);
        db.run("DELETE FROM promises WHERE series = ? AND until < ?", id, oldest);
        db.run(
            "DELETE FROM series WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM rollups WHERE series = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM promises WHERE series = ?1)",
            id);
      }
      after = batch.empty() ? -1 : batch.back();
    });
  }
  db.transact([&] {
    db.run("DELETE FROM reports WHERE received < ?", present - kKeepSamples);
    db.run("DELETE FROM latest WHERE seen < ?", oldest);
    db.run("DELETE FROM kills WHERE time < ?", oldest);
    db.run("DELETE FROM decisions WHERE time < ?", oldest);
    db.run("DELETE FROM firings WHERE time < ?", oldest);
    db.run("DELETE FROM findings WHERE closed < ?", oldest);
    db.run("PRAGMA incremental_vacuum(10000)");
  });
}

}  // namespace allot::history
