#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot {

constexpr size_t kMaxInputSize = size_t{4} << 30;

/// The text of a file or of standard input, as UTF-8 without a byte order mark. A large file is mapped, not copied.
class Input {
 public:
  /// "-" is standard input.
  explicit Input(const std::string& path);
  Input(Input&&) = delete;
  ~Input();

  std::string_view text() const { return text_; }

 private:
  std::string copy_;
  std::string_view mapped_;
  std::string_view text_;
};

inline std::string nameOfInput(const std::string& path) { return path == "-" ? "standard input" : path; }

/// `paths`, with each folder replaced by the .yaml, .yml and .json files below it, hidden ones left out.
std::vector<std::string> expandFolders(const std::vector<std::string>& paths);

}  // namespace allot
