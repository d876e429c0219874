#include "aggregator/store/sqlite/backup.h"

#include <sys/statvfs.h>

#include "shared/base/error.h"
#include "shared/base/partial_file.h"

namespace allot::history {

void copyHistory(const std::string& source, const std::string& target) {
  Database db(source, Database::ReadOnly{});
  writeViaPartialFile(target, [&](const Descriptor& file, const std::string& path) {
    struct statvfs disk {};
    const Bytes needed = db.sizeWithin().used;
    if (fstatvfs(file.get(), &disk) == 0 && static_cast<int64_t>(disk.f_bavail * disk.f_frsize) < needed.value)
      fail(Fault::Unreachable, "a copy of the history needs {} free in {}", display(needed), parentOf(path));
    db.run("VACUUM INTO ?", path.starts_with('/') ? path : "./" + path);
  });
}

}  // namespace allot::history
