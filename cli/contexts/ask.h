#pragma once

#include "cli/session/source.h"

namespace allot::cli {

/// What one context has answered.
struct ClusterAnswer {
  std::string cluster;  ///< The context's name.
  std::string body;     ///< Empty after a failure.
  std::optional<Error> failure;
};

/// It gets the body of an answer from a cluster's source. It is called on several threads at once.
using Question = std::function<std::string(Source&)>;

/// Asks each context of --contexts or --all-contexts, in parallel. The answers are in the order of the contexts.
std::vector<ClusterAnswer> askContexts(const Options& options, bool needsAggregator, const Question& question);

}  // namespace allot::cli
