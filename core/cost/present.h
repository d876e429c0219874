#pragma once

#include "core/cost/ledger.h"

namespace allot {

/// What an hour costs while the cluster stays as it is.
CostReport costPerHour(const Snapshot& snapshot, const Prices& prices, const CostQuestion& question);

}  // namespace allot
