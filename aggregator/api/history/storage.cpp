#include "aggregator/api/history/routes.h"
#include "aggregator/api/messages/status.h"
#include "aggregator/api/service.h"
#include "aggregator/store/maintenance/migrations.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/outbox.h"

namespace allot::api {
namespace {

http::Response getStorage(const Call& call) {
  Service& service = call.service;
  StorageMessage storage{.full = service.db.full(),
                         .format = history::kFormat,
                         .maxSize = service.historyLimits.maxDisk,
                         .retention = service.historyLimits.retention};
  service.db.read([&](history::Database& db) {
    const history::Database::Size size = db.sizeWithin();
    storage.fileSize = size.file;
    storage.usedSize = size.used;
    storage.oldest = history::oldestMoment(db);
    if (storage.oldest) storage.oldestSamples = std::max(*storage.oldest, history::readHorizons(db)[history::kSamples]);
    storage.unsealedHours = std::ssize(history::hoursToSeal(db, now()));
    storage.queuedReports = history::queueLength(db);
  });
  return call.answer(std::vector{storage}, service.caches.snapshotOfNodes().notices);
}

http::Response getBackup(const Call& call) {
  return {.headers = {{"content-type", "application/vnd.sqlite3"},
                      {"content-disposition", "attachment; filename=allot.db"}},
          .pieces = call.service.db.freeze()};
}

}  // namespace

Routes storageRoutes() {
  const Right getBackups{"get", rights::kAllotGroup, "backups"};
  return {
      {"GET", "/api/v1/storage", handledBy(getStorage), {.audience = Audience::Readers}},
      {"GET", "/api/v1/backup", handledBy(getBackup), {Audience::Administrators, {getBackups}}},
  };
}

}  // namespace allot::api
