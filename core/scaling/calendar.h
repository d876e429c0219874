#pragma once

#include <cctz/time_zone.h>

#include "core/model/kinds/schedule.h"

namespace allot {

using Zone = cctz::time_zone;

/// The zone with this IANA name, or UTC for an empty name. Throws where there is no such zone.
Zone findZone(const std::string& name);

/// The first time after `after` at which `cron` fires, or empty where it never fires again.
/// `@every` counts from `intervalStart`.
///
/// A job at a fixed hour fires once on the days when clocks change: at the end of the gap, or the first time round.
/// Any other follows the time that really passes.
std::optional<Time> nextTime(const Cron& cron, const Zone& zone, Time after, Time intervalStart);

/// The entry that excludes the day of `time`, or null.
const Cron* excludedBy(const std::vector<Cron>& excluded, const Zone& zone, Time time);

/// For example, "2027-03-01 09:00:00 CET".
std::string formatLocal(Time time, const Zone& zone);

}  // namespace allot
