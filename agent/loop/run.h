#pragma once

#include "agent/loop/settings.h"

namespace allot::agent {

/// Samples for a second, and prints the report.
void printOneReport(const Settings& settings);

/// Samples, reports and keeps extended resources until SIGTERM or SIGINT.
void run(const Settings& settings);

}  // namespace allot::agent
