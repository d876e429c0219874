#pragma once

#include <stop_token>

#include "aggregator/history/database.h"

namespace allot::history {

/// Deletes what is older than `retention`, in short transactions of its own so that reports go on meanwhile.
void prune(Database& db, Time present, Duration retention, const std::stop_token& stop);

}  // namespace allot::history
