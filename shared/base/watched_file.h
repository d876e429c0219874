#pragma once

#include <chrono>
#include <string>

namespace allot {

/// A small file that may be replaced while the program runs, such as a token or a certificate. For one thread at a
/// time.
class WatchedFile {
 public:
  /// Throws where it can't be read. With an empty `path` the content is empty for ever.
  explicit WatchedFile(std::string path);

  /// Reads it again, at most once a second, and returns whether it differs. A deleted file keeps its content.
  bool changed();
  const std::string& path() const { return path_; }
  const std::string& content() const { return content_; }

 private:
  std::string path_;
  std::string content_;
  std::chrono::steady_clock::time_point lastRead_ = std::chrono::steady_clock::now();
  bool missing_ = false;
};

}  // namespace allot
