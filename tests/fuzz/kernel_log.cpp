// The input is records of /dev/kmsg or lines of klogctl, with a '|' between them.
#include "agent/oom/log_parser.h"
#include "shared/base/text.h"
#include "tests/fuzz/target.h"

void allot::fuzz::run(std::string_view input) {
  oom::LogParser parser;
  std::deque<oom::LoggedKill> kills;
  size_t victims = 0;
  for (const auto record : split(input, '|')) {
    const auto line = oom::parseLogRecord(record);
    if (!line) continue;
    require(line->stamp >= 0s, "nothing is logged before the boot");
    victims += contains(line->text, "Killed process") ? 1 : 0;
    parser.add(*line, kills);
  }
  size_t counted = 0;
  for (const auto& kill : kills) {
    require(kill.memory >= Bytes() && kill.limit.value_or(Bytes()) >= Bytes(), "no size is negative");
    counted += 1 + kill.members.size();
  }
  require(counted <= victims, "each victim has a line of its own");
}
