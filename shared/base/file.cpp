#include "shared/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <system_error>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot {
namespace {

bool isDirectoryEntry(DIR* directory, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return entry.d_type == DT_DIR;
  // Some file systems don't give the type in a listing.
  struct stat status {};
  return fstatat(dirfd(directory), entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

Descriptor openForReading(const std::string& path) { return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

std::string readAll(int fd, size_t limit) {
  const auto check = [&](size_t size) {
    if (size > limit) fail(Fault::TooLarge, "larger than the limit of {} MiB", limit / kMebibyte);
  };
  struct stat status {};
  const size_t expected = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  check(expected);
  std::string content(std::max<size_t>(expected + 1, 4096), '\0');
  size_t size = 0;
  while (true) {
    if (size == content.size()) content.resize(std::min(size * 2, limit + 1));
    const ssize_t got = read(fd, content.data() + size, content.size() - size);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) refuse("{}", systemError());
    if (got == 0) break;
    size += static_cast<size_t>(got);
    check(size);
  }
  content.resize(size);
  return content;
}

std::string readUpTo(int fd, size_t size) {
  constexpr size_t kFirstRead = 65'536;
  std::string content;
  size_t filled = 0;
  while (filled < size) {
    if (filled == content.size()) content.resize(std::min(std::max(2 * filled, kFirstRead), size));
    const ssize_t got = read(fd, content.data() + filled, content.size() - filled);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) refuse("{}", systemError());
    if (got == 0) break;
    filled += static_cast<size_t>(got);
  }
  content.resize(filled);
  return content;
}

bool writeAll(int fd, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(fd, content.data(), content.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    content.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

Descriptor openTemporaryFile() {
  // /tmp comes last, because it is often kept in memory.
  for (const std::string& folder : {environment("TMPDIR"), std::string("/var/tmp"), std::string("/tmp")}) {
    if (folder.empty()) continue;
    std::string path = folder + "/allot-XXXXXX";
    Descriptor file(mkostemp(path.data(), O_CLOEXEC));
    if (!file) continue;
    unlink(path.c_str());
    return file;
  }
  return {};
}

std::string readFile(const std::string& path, size_t limit) {
  return within(path, [&] {
    const Descriptor file = openForReading(path);
    if (!file) refuse("{}", systemError());
    return readAll(file.get(), limit);
  });
}

std::optional<std::string> tryReadFile(const std::string& path) {
  const Descriptor file = openForReading(path);
  if (!file) return std::nullopt;
  try {
    return readAll(file.get(), 16 * kMebibyte);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool tryLockFile(const Descriptor& file) {
  constexpr int kAttempts = 20;
  constexpr useconds_t kPauseMicroseconds = 50'000;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return true;
    usleep(kPauseMicroseconds);
  }
  return false;
}

void replaceFile(const std::string& path, std::string_view content, Durability durability) {
  const std::string temporary = path + ".tmp";
  const auto check = [&](bool ok) {
    if (ok) return;
    const std::string why = systemError();
    unlink(temporary.c_str());
    fail(Fault::Internal, "can't write {}: {}", path, why);
  };
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  check(static_cast<bool>(file));
  check(writeAll(file.get(), content));
  if (durability == Durability::Synced) check(fdatasync(file.get()) == 0);
  check(rename(temporary.c_str(), path.c_str()) == 0);
  if (durability == Durability::Synced) check(fsync(openForReading(parentOf(path)).get()) == 0);
}

std::vector<DirectoryEntry> listDirectory(const std::string& path) {
  std::vector<DirectoryEntry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
  if (!directory) return entries;
  while (const dirent* entry = readdir(directory.get())) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    entries.push_back({std::string(name), isDirectoryEntry(directory.get(), *entry), entry->d_ino});
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool isDirectory(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

void makeDirectory(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) refuse("can't make the folder {}: {}", path, error.message());
}

std::string parentOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string systemError() { return std::generic_category().message(errno); }

}  // namespace allot
