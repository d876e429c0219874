#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "shared/base/file.h"

namespace allot {

constexpr size_t kMaxInputSize = size_t{4} << 30;

/// The text of a file or of standard input, as UTF-8 without a byte order mark. A large file is mapped, not copied.
/// A large stream is written to a temporary file, and that is mapped.
class Input {
 public:
  /// "-" is standard input.
  explicit Input(const std::string& path);
  Input(Input&&) = delete;
  ~Input();

  std::string_view text() const { return text_; }
  /// Its reader calls this as it goes on, and the pages that were read then leave the process's memory. The text stays
  /// valid, because they come back when they are read again. Thread-safe.
  void noteRead(size_t bytes);

 private:
  bool tryMapping(const Descriptor& file, size_t size);
  /// `copy_` has the beginning of `stream`. If this fails, it has all of it.
  bool trySpooling(const Descriptor& stream);

  std::string copy_;
  std::string_view mapped_;
  std::string_view text_;
  std::atomic<size_t> readSinceRelease_ = 0;
};

inline std::string nameOfInput(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace allot
