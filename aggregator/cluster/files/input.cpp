#include "aggregator/cluster/files/input.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/base/text.h"
#include "shared/json/encoding.h"

namespace allot {
namespace {

constexpr size_t kMinMappedSize = 16 * kMebibyte;

void addFolder(const std::string& folder, std::vector<std::string>& files) {
  for (const auto& entry : listDirectory(folder)) {
    const std::string path = folder + (folder.ends_with('/') ? "" : "/") + entry.name;
    const std::string name = lowercase(entry.name);
    if (name.starts_with('.')) continue;
    if (entry.isDirectory) {
      addFolder(path, files);
    } else if (name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json")) {
      files.push_back(path);
    }
  }
}

}  // namespace

Input::Input(const std::string& path) {
  const Descriptor file = path == "-" ? Descriptor(dup(STDIN_FILENO)) : openForReading(path);
  if (!file) refuse("{}", systemError());
  struct stat status {};
  const size_t size = fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  // Only JSON is mapped. Other text may need to be converted, which takes a copy.
  char first = 0;
  if (size >= kMinMappedSize && size <= kMaxInputSize && pread(file.get(), &first, 1, 0) == 1 && first == '{') {
    if (void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0); start != MAP_FAILED) {
      mapped_ = {static_cast<const char*>(start), size};
      text_ = mapped_;
      return;
    }
  }
  copy_ = readAll(file.get(), kMaxInputSize);
  text_ = json::toUtf8(copy_);
}

Input::~Input() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

std::vector<std::string> expandFolders(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const auto& path : paths) {
    const size_t before = files.size();
    if (path != "-" && isDirectory(path)) {
      addFolder(path, files);
    } else {
      files.push_back(path);
    }
    if (files.size() == before) refuse("{}: the folder holds no .yaml, .yml or .json file", path);
  }
  return files;
}

}  // namespace allot
