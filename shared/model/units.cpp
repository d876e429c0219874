#include "shared/model/units.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

namespace allot {
namespace {

/// About three digits, without trailing zeros.
std::string formatRounded(double number) {
  double scale = 1;
  if (std::abs(number) < 100) scale = 10;
  if (std::abs(number) < 10) scale = 100;
  return fmt::format("{}", std::round(number * scale) / scale);
}

}  // namespace

std::string display(Millicores cpu) {
  if (cpu.value != 0 && cpu.value > -1000 && cpu.value < 1000) return fmt::format("{}m", cpu.value);
  return formatRounded(cpu / Millicores(1000));
}

std::string display(Bytes bytes) {
  constexpr std::array kSuffixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  auto number = static_cast<double>(bytes.value);
  size_t step = 0;
  for (; std::abs(number) >= 1024; ++step) number /= 1024;
  return formatRounded(number) + kSuffixes.at(step);
}

std::string display(std::string_view resource, Amount amount) {
  if (resource == kCpu) return display(Millicores(amount.value));
  // An extended resource has no unit; one that comes in whole mebibytes counts bytes.
  const bool countsBytes = resource == kMemory || resource == "ephemeral-storage" ||
                           resource.starts_with("hugepages-") || amount.value % (1 << 20) == 0;
  return countsBytes ? display(Bytes(amount.value)) : std::to_string(amount.value);
}

double parsePercentage(const std::string& text) {
  double number = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed).ptr;
  const bool isPercentage = std::string_view(end) == "%" || text == "0";
  if (!isPercentage || !(number >= 0 && number < 100))
    refuse("{} must be a percentage below 100, like 20%", quote(text));
  return number / 100;
}

std::string percent(double ratio) { return fmt::format("{:.0f}%", ratio * 100); }

}  // namespace allot
