#pragma once

#include <thread>

#include "aggregator/store/sqlite/database.h"
#include "shared/kube/client.h"

namespace allot {

/// Until the thread is destroyed, leaves one Event on the pod of each kill. `db` must outlive it.
std::jthread announceKills(std::shared_ptr<kube::Cluster> cluster, history::Database& db);

}  // namespace allot
