#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace allot {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

constexpr size_t kMebibyte = size_t{1} << 20;

/// Returns an invalid descriptor if the file can't be opened, and errno then says why.
Descriptor openForReading(const std::string& path);
/// Reads to the end. Throws on an error, and past `limit` bytes.
std::string readAll(int fd, size_t limit);
/// Reads until it has `size` bytes, or to the end. Throws on an error.
std::string readUpTo(int fd, size_t size);
/// Returns false if not all could be written, and errno then says why.
bool writeAll(int fd, std::string_view content);
/// A file without a name, for reading and writing, in $TMPDIR, /var/tmp or /tmp. It is invalid if none can be made.
Descriptor openTemporaryFile();
/// As `readAll`; the error names the path.
std::string readFile(const std::string& path, size_t limit = 16 * kMebibyte);
/// Empty where the file can't be read.
std::optional<std::string> tryReadFile(const std::string& path);

/// Takes the file's advisory lock. It waits up to a second, because a process that was just killed holds its lock
/// a moment longer.
bool tryLockFile(const Descriptor& file);

enum class Durability { Cached, Synced };
/// Replaces the file atomically: a reader, even after a crash, sees either the old content or the new.
void replaceFile(const std::string& path, std::string_view content, Durability durability);

struct DirectoryEntry {
  std::string name;
  bool isDirectory = false;  ///< A link to a directory is not one.
  unsigned long inode = 0;
};
/// The entries, sorted by name. The list is empty if the directory can't be read.
std::vector<DirectoryEntry> listDirectory(const std::string& path);

bool exists(const std::string& path);
bool isDirectory(const std::string& path);
/// Creates the directory and any parents that are missing.
void makeDirectory(const std::string& path);
/// "/a" for "/a/b", "/" for "/a", "." for "a".
std::string parentOf(std::string_view path);
/// The text for errno.
std::string systemError();

}  // namespace allot
