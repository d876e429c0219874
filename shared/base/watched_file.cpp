#include "shared/base/watched_file.h"

#include "shared/base/file.h"
#include "shared/base/log.h"
#include "shared/base/time.h"

namespace allot {

WatchedFile::WatchedFile(std::string path) : path_(std::move(path)), content_(path_.empty() ? "" : readFile(path_)) {}

bool WatchedFile::changed() {
  const auto present = std::chrono::steady_clock::now();
  if (path_.empty() || present - lastRead_ < 1s) return false;
  lastRead_ = present;
  auto content = tryReadFile(path_);
  if (!content && !missing_) log::warning("{} can't be read; keeping what it held", path_);
  missing_ = !content;
  if (!content || *content == content_) return false;
  content_ = std::move(*content);
  return true;
}

}  // namespace allot
