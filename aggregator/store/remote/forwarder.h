#pragma once

#include <thread>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/store/remote/store.h"
#include "aggregator/store/sqlite/database.h"

namespace allot::remote {

/// Sends the queued frames and the specs to `store.write`, and keeps them through its outages.
/// The arguments must outlive the thread.
std::jthread forward(const Store& store, history::Database& db, Caches& caches);

}  // namespace allot::remote
