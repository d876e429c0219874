#include "shared/http/date.h"

#include <fmt/chrono.h>

#include <ctime>
#include <string>

namespace allot::http {

std::optional<Time> parseDate(std::string_view text) {
  std::tm parts{};
  if (strptime(std::string(text).c_str(), "%a, %d %b %Y %H:%M:%S GMT", &parts) == nullptr) return std::nullopt;
  return Time(std::chrono::seconds(timegm(&parts)));
}

std::string formatDate(Time time) {
  return fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

}  // namespace allot::http
