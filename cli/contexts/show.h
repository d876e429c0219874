#pragma once

#include "cli/contexts/ask.h"
#include "cli/session/view.h"
#include "shared/program/process.h"

namespace allot::cli {

/// The exit code that the body of an answer stands for.
using Judge = std::function<ExitCode(const std::string& body)>;

/// Asks the contexts of --contexts or --all-contexts, and prints their answers as one. A cluster that gives no answer
/// is named, and makes the exit code 3. Otherwise the code is `judge`'s of the merged answer, or 0 without one.
ExitCode showContexts(const Options& options, bool needsAggregator, const Question& question, const View& view,
                      const Judge& judge = {});

}  // namespace allot::cli
