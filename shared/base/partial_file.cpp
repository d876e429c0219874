#include "shared/base/partial_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "shared/base/error.h"

namespace allot {

void writeViaPartialFile(const std::string& path,
                         const std::function<void(const Descriptor&, const std::string&)>& fill) {
  const std::string partial = path + ".partial";
  std::remove(partial.c_str());
  const Descriptor file(open(partial.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) refuse("{}: {}", partial, systemError());
  try {
    fill(file, partial);
    if (fsync(file.get()) != 0) fail(Fault::Unreachable, "{}: {}", partial, systemError());
    if (std::rename(partial.c_str(), path.c_str()) != 0) refuse("{}: {}", path, systemError());
  } catch (...) {
    std::remove(partial.c_str());
    throw;
  }
}

}  // namespace allot
