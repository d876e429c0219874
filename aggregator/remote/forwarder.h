#pragma once

#include <thread>

#include "aggregator/history/database.h"
#include "aggregator/remote/store.h"
#include "aggregator/sources/state.h"

namespace allot::remote {

/// Sends the queued frames and the specs to `store.write`, and keeps them through its outages.
/// The arguments must outlive the thread.
std::jthread forward(const Store& store, history::Database& db, State& state);

}  // namespace allot::remote
