#include <array>

#include "core/scaling/calendar.h"
#include "tests/fuzz/target.h"

void allot::fuzz::run(std::string_view input) {
  unlessRefused([&] { return parseExcludedDays(input); });
  const auto cron = unlessRefused([&] { return parseCron(input); });
  if (!cron) return;

  // Lord Howe's clocks change by half an hour, and Havana's at midnight.
  static const std::array kZones{findZone(""), findZone("Australia/Lord_Howe"), findZone("America/Havana")};
  static const Time kStart = parseTimeOrAge("2027-03-14T04:59:58Z", {});
  const Zone& zone = kZones.at(input.size() % kZones.size());
  const auto first = nextTime(*cron, zone, kStart, kStart);
  require(first || cron->year, "only a date can fail to come");
  require(first == nextTime(parseCron(cron->text), zone, kStart, kStart), "the kept text means the same");
  if (!first) return;
  require(*first > kStart, "a firing lies ahead");
  require(nextTime(*cron, zone, *first - 1s, kStart) == first, "a firing doesn't depend on when it is asked for");
  const auto second = nextTime(*cron, zone, *first, kStart);
  require(!second || *second > *first, "no firing comes twice");
}
