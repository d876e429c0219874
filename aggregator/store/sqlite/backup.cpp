#include "aggregator/store/sqlite/backup.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdio>

#include "shared/base/error.h"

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
  const auto removeSideFiles = [](const std::string* file) {
    for (const char* ending : {"-wal", "-shm"}) std::remove((*file + ending).c_str());
  };
  const std::unique_ptr<const std::string, decltype(removeSideFiles)> afterwards(&path, removeSideFiles);
  Database db(path, Database::ReadOnly{});
  Rows row = db.query("PRAGMA quick_check(1)");
  if (!row.next() || row.text(0) != "ok") fail(Fault::Unreachable, "the copy is damaged: {}", row.text(0));
}

}  // namespace allot::history
