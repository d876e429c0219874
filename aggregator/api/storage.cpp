#include "aggregator/api/call.h"
#include "aggregator/store/maintenance/migrations.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/outbox.h"

namespace allot::api {

http::Response getStorage(const Call& call) {
  Service& service = call.service;
  const auto items = [&](json::Writer& out) {
    service.db.read([&](history::Database& db) {
      const history::Database::Size size = db.sizeWithin();
      const history::Horizons horizons = history::readHorizons(db);
      const auto oldest = history::oldestMoment(db);
      out.object([&] {
        out.field("state", service.db.full() ? "full" : "ok");
        out.field("format", history::kFormat);
        out.field("fileBytes", size.file);
        out.field("usedBytes", size.used);
        out.field("maxBytes", service.keeping.maxDisk);
        out.field("retentionSeconds", inSeconds(service.keeping.retention));
        out.field("oldest", oldest);
        out.field("oldestSamples", oldest ? std::max(oldest, {horizons[history::kSamples]}) : oldest);
        out.field("unsealedHours", history::hoursToSeal(db, now()).size());
        out.field("queuedReports", history::queueLength(db));
      });
    });
  };
  return answer(items, service.caches.snapshotOfNodes().notices);
}

http::Response getBackup(const Call& call) {
  return {.headers = {{"content-type", "application/vnd.sqlite3"},
                      {"content-disposition", "attachment; filename=allot.db"}},
          .pieces = call.service.db.freeze()};
}

}  // namespace allot::api
