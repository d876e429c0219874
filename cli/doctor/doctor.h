#pragma once

#include "cli/doctor/checks.h"
#include "cli/session/options.h"

namespace allot::cli {

/// Runs every check on the installation that `options` point at, and changes nothing. Throws where neither an API
/// server nor an aggregator answers.
Diagnoses examine(const Options& options);

}  // namespace allot::cli
