#include "agent/cgroup/kernel_file.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>

#include "shared/base/text.h"

namespace allot::cgroup {
namespace {

std::string_view readFrom(const Descriptor& file) {
  thread_local std::array<char, 8192> buffer;
  const ssize_t size = file ? pread(file.get(), buffer.data(), buffer.size(), 0) : 0;
  return {buffer.data(), size > 0 ? static_cast<size_t>(size) : 0};
}

}  // namespace

KernelFile::KernelFile(std::string path, bool keepOpen) {
  if (keepOpen) file_ = openForReading(path);
  if (!keepOpen || (!file_ && errno == EMFILE)) path_ = std::move(path);
}

std::string_view KernelFile::read() const { return path_.empty() ? readFrom(file_) : readKernelFile(path_); }

std::string_view readKernelFile(const std::string& path) { return path.empty() ? "" : readFrom(openForReading(path)); }

std::optional<int64_t> leadingNumber(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  int64_t number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc() && number >= 0 ? std::optional(number) : std::nullopt;
}

std::optional<int64_t> keyedNumber(std::string_view text, std::string_view key) {
  for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const std::string_view rest = text.substr(at + key.size());
    if ((at == 0 || text[at - 1] == '\n') && rest.starts_with(' ')) return leadingNumber(rest);
  }
  return std::nullopt;
}

std::optional<int64_t> scaled(std::optional<int64_t> number, int64_t factor) {
  int64_t product = 0;
  return !number || __builtin_mul_overflow(*number, factor, &product) ? std::nullopt : std::optional(product);
}

CoreSet parseCores(std::string_view text) {
  CoreSet cores;
  for (const auto range : split(trim(text), ',')) {
    const auto first = leadingNumber(range);
    const auto last = leadingNumber(range.substr(range.find('-') + 1));
    if (!first || !last) continue;
    for (int64_t core = *first; core <= *last && core < static_cast<int64_t>(cores.size()); ++core) cores.set(core);
  }
  return cores;
}

}  // namespace allot::cgroup
