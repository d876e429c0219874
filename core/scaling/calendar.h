#pragma once

#include <cctz/time_zone.h>

#include "core/model/kinds/schedule.h"

namespace allot {

using Zone = cctz::time_zone;

/// By its IANA name; UTC for an empty one. Throws where there is none such.
Zone findZone(const std::string& name);

/// The first time after `after` at which `cron` fires; empty where it never does again. `@every` counts from `anchor`.
///
/// A job at a fixed hour fires once on the days when clocks change: at the end of the gap, or the first time round.
/// Any other follows the time that really passes.
std::optional<Time> nextTime(const Cron& cron, const Zone& zone, Time after, Time anchor);

/// The entry that excludes the day of `time`, or null.
const Cron* excludedBy(const std::vector<Cron>& excluded, const Zone& zone, Time time);

/// "2027-03-01 09:00:00 CET".
std::string formatLocal(Time time, const Zone& zone);

}  // namespace allot
