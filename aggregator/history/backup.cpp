#include "aggregator/history/backup.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdio>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot::history {
namespace {

void writeCopy(Database& db, const std::string& path) {
  std::remove(path.c_str());
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) refuse("{}: {}", path, systemError());
  try {
    struct statvfs disk {};
    const Bytes needed = db.sizeWithin().used;
    if (fstatvfs(file.get(), &disk) == 0 && static_cast<int64_t>(disk.f_bavail * disk.f_frsize) < needed.value)
      fail(Fault::Unreachable, "a copy of the history needs {} free in {}", display(needed), parentOf(path));
    db.run("VACUUM INTO ?", path.starts_with('/') ? path : "./" + path);
    if (fsync(file.get()) != 0) fail(Fault::Unreachable, "{}: {}", path, systemError());
  } catch (const Error&) {
    std::remove(path.c_str());
    throw;
  }
}

}  // namespace

void copyHistory(const std::string& source, const std::string& target) {
  Database db(source, Database::ReadOnly{});
  const std::string partial = target + ".partial";
  writeCopy(db, partial);
  if (std::rename(partial.c_str(), target.c_str()) != 0) refuse("{}: {}", target, systemError());
}

void checkCopy(const std::string& path) {
  Database db(path, Database::ReadOnly{});
  Rows row = db.query("PRAGMA quick_check(1)");
  if (!row.next() || row.text(0) != "ok") fail(Fault::Unreachable, "the copy is damaged: {}", row.text(0));
}

Descriptor passingCopy(Database& db) {
  static std::mutex copying;
  const std::unique_lock turn(copying, std::try_to_lock);
  if (!turn) fail(Fault::Unreachable, "another backup is being made: try again");
  const std::string path = db.path() + ".backup";
  Database reader(db.path(), Database::ReadOnly{});
  writeCopy(reader, path);
  Descriptor file = openForReading(path);
  std::remove(path.c_str());
  return file;
}

}  // namespace allot::history
