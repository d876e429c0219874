#include "shared/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("allot", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

}  // namespace

void setLevel(std::string_view name) {
  const auto level = spdlog::level::from_str(std::string(name));
  if (level == spdlog::level::off && name != "off") {
    refuse("{} is no log level: use debug, info, warning, error or off", quote(name));
  }
  logger().set_level(level);
}

void write(Level level, std::string_view message) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const std::string line = printable(message);
  logger().log(kLevels.at(static_cast<size_t>(level)), spdlog::string_view_t(line));
}

}  // namespace allot::log
