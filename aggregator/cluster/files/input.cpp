#include "aggregator/cluster/files/input.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/error.h"
#include "shared/json/encoding.h"

namespace allot {
namespace {

constexpr size_t kMinMappedSize = 16 * kMebibyte;
constexpr size_t kReleaseEvery = 8 * kMebibyte;
constexpr size_t kSpoolBlockSize = 65'536;

}  // namespace

Input::Input(const std::string& path) {
  const Descriptor file = path == "-" ? Descriptor(dup(STDIN_FILENO)) : openForReading(path);
  if (!file) refuse("{}", systemError());
  struct stat status {};
  if (fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode)) {
    const auto size = static_cast<size_t>(status.st_size);
    if (size >= kMinMappedSize && size <= kMaxInputSize && tryMapping(file, size)) return;
    copy_ = readAll(file.get(), kMaxInputSize);
  } else {
    copy_ = readUpTo(file.get(), kMinMappedSize);
    if (copy_.size() == kMinMappedSize && trySpooling(file)) return;
  }
  text_ = json::toUtf8(copy_);
}

bool Input::tryMapping(const Descriptor& file, size_t size) {
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return false;
  const std::string_view content(static_cast<const char*>(start), size);
  if (json::isUtf16(content)) {
    munmap(start, size);  // To convert it takes a copy.
    return false;
  }
  mapped_ = content;
  text_ = content.substr(content.starts_with(json::kByteOrderMark) ? json::kByteOrderMark.size() : 0);
  return true;
}

bool Input::trySpooling(const Descriptor& stream) {
  const Descriptor spool = openTemporaryFile();
  std::string block = std::exchange(copy_, {});
  size_t spooled = 0;
  while (!block.empty() && writeAll(spool.get(), block)) {
    spooled += block.size();
    if (spooled > kMaxInputSize) fail(Fault::TooLarge, "larger than the limit of {} MiB", kMaxInputSize / kMebibyte);
    block = readUpTo(stream.get(), kSpoolBlockSize);
  }
  if (block.empty() && tryMapping(spool, spooled)) return true;

  // Where the disk is full or read-only, the text is kept in memory.
  lseek(spool.get(), 0, SEEK_SET);
  copy_ = readUpTo(spool.get(), spooled) + block;
  if (!block.empty()) copy_ += readAll(stream.get(), kMaxInputSize);
  return false;
}

void Input::noteRead(size_t bytes) {
  readSinceRelease_ += bytes;
  if (mapped_.empty() || readSinceRelease_ < kReleaseEvery) return;
  readSinceRelease_ = 0;
  madvise(const_cast<char*>(mapped_.data()), mapped_.size(), MADV_DONTNEED);
}

Input::~Input() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

}  // namespace allot
