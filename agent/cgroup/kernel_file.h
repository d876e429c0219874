#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "shared/base/file.h"

namespace allot::cgroup {

/// A small file that is read again and again. Keeping it open makes a read a quarter of the cost.
class KernelFile {
 public:
  KernelFile() = default;
  /// Without `keepOpen` each read opens the path, which suits plain files: they may be replaced.
  KernelFile(std::string path, bool keepOpen);

  /// Empty where the file is gone. Valid until this thread reads any kernel file again.
  std::string_view read() const;
  bool missing() const { return !file_ && path_.empty(); }

 private:
  Descriptor file_;
  std::string path_;
};

/// As KernelFile::read, once.
std::string_view readKernelFile(const std::string& path);

/// The number that `text` starts with, after blanks; empty for "max", and for -1 or any other negative.
std::optional<int64_t> leadingNumber(std::string_view text);
/// The number on the line that starts with `key` and a space.
std::optional<int64_t> keyedNumber(std::string_view text, std::string_view key);
/// `number` in a unit that is `factor` times smaller; empty where that is too large to hold.
std::optional<int64_t> scaled(std::optional<int64_t> number, int64_t factor);

using CoreSet = std::bitset<1024>;
/// From a list such as "0-3,8".
CoreSet parseCores(std::string_view text);

}  // namespace allot::cgroup
