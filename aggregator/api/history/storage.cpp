#include <filesystem>

#include "aggregator/api/history/routes.h"
#include "aggregator/api/messages/status.h"
#include "aggregator/api/service.h"
#include "aggregator/store/maintenance/migrations.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/outbox.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

std::optional<Bytes> freeSpaceBeside(const std::string& file) {
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(file, unknown);
  if (unknown) return std::nullopt;
  return Bytes(static_cast<int64_t>(space.available));
}

http::Response getStorage(const Call& call) {
  Service& service = call.service;
  StorageMessage storage{.full = service.db.full(),
                         .format = history::kFormat,
                         .maxSize = service.historyLimits.maxDisk,
                         .diskFree = freeSpaceBeside(service.db.path()),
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
  storage.damaged = service.db.damage().has_value();
  Notices notices = service.caches.snapshotOfNodes().notices;
  if (std::optional<Notice> doubt = noticeOfClock(service.clock.read())) {
    storage.clockInDoubt = true;
    std::erase_if(notices, [](const Notice& standing) { return standing.code == notice::kClockJumped; });
    notices.push_back(std::move(*doubt));
  }
  return call.answer(std::vector{storage}, std::move(notices));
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
