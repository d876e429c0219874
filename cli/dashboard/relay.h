#pragma once

#include "cli/connect/aggregator.h"

namespace allot::cli {

/// Passes the page's requests on to `aggregator`, with the user's credential. The result is thread-safe.
http::Handler relayTo(std::unique_ptr<Aggregator> aggregator);

}  // namespace allot::cli
