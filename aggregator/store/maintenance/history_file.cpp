#include "aggregator/store/maintenance/history_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "aggregator/store/maintenance/migrations.h"
#include "aggregator/store/sqlite/backup.h"
#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot::history {
namespace {

Descriptor lockFile(const std::string& path) {
  makeDirectory(parentOf(path));
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) refuse("{}", systemError());
  if (!tryLockFile(file)) refuse("another aggregator is using it");
  return file;
}

void sync(const Descriptor& file) {
  if (fsync(file.get()) != 0) refuse("{}", systemError());
}

/// Migrates a file that is thrown away if anything fails, and so needs no journal.
void migrateScratchFile(const std::string& path, int64_t format) {
  Database db(path, Database::ReadWrite{});
  // With secure_delete, what a step drops is overwritten with zeros.
  db.script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON");
  db.script("PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16384");
  db.transact([&] { migrate(db, format); });
  db.script("PRAGMA incremental_vacuum");
}

/// Gives `file` the second name `copy`, or copies it where the file system has no hard links.
void keepAs(const std::string& file, const std::string& copy) {
  std::remove(copy.c_str());
  if (link(file.c_str(), copy.c_str()) != 0) copyHistory(file, copy);
}

/// Migrates a compacted copy, and then puts that in the file's place. So a failure or a crash leaves the old file
/// whole, and nothing that was once deleted from the old file survives in the new one. Returns the new file's lock.
Descriptor replaceWithMigrated(const std::string& path, int64_t format) {
  const std::string file = std::filesystem::canonical(path);
  const std::string scratch = file + ".migrating";
  const std::string copy = fmt::format("{}.format-{}", file, format);
  log::info("keeping a copy of the history in {}, and taking it to format {}", copy, kFormat);
  // This empties and removes the write-ahead log, which SQLite would otherwise take for the new file's.
  Database(file, Database::ReadWrite{}).script("PRAGMA journal_mode = DELETE");
  std::remove(scratch.c_str());
  try {
    copyHistory(file, scratch);
    Descriptor lock = lockFile(scratch);
    migrateScratchFile(scratch, format);
    sync(lock);
    keepAs(file, copy);
    if (std::rename(scratch.c_str(), file.c_str()) != 0) refuse("{}", systemError());
    sync(openForReading(parentOf(file)));
    return lock;
  } catch (const Error&) {
    std::remove(scratch.c_str());
    throw;
  }
}

}  // namespace

struct HistoryFile::Prepared {
  Descriptor lock;
  std::optional<Damaged> damage;
};

HistoryFile::Prepared HistoryFile::prepare(const std::string& path) {
  if (path == kInMemory) return {};
  Descriptor lock = lockFile(path);
  try {
    const int64_t format = Database(path, ReadWrite{}).format();
    if (format > kFormat) refuse("it has format {}, from a newer Allot; this one reads up to {}", format, kFormat);
    if (format == 0 || format == kFormat) return {std::move(lock)};
    return {replaceWithMigrated(path, format)};
  } catch (const Damaged& damaged) {
    return {std::move(lock), damaged};
  }
}

HistoryFile::HistoryFile(const std::string& path) try : HistoryFile(path, prepare(path)) {
} catch (const Error& error) {
  refuse("{}: {}", path, error.what());
}

HistoryFile::HistoryFile(const std::string& path, Prepared prepared)
    : Database(path, ReadWrite{std::move(prepared.lock)}) {
  if (prepared.damage) {
    standIn(*prepared.damage, [&] { migrate(*this, 0); });
    return;
  }
  const bool isNew = format() == 0;
  // These two are ignored once the file is in WAL mode.
  if (isNew) script("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL");
  useWriteAheadLog();
  if (isNew) transact([&] { migrate(*this, 0); });
}

}  // namespace allot::history
