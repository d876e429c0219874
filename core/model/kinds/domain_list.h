#pragma once

#include <string_view>
#include <vector>

#include "core/model/kinds/domain.h"
#include "core/model/snapshot.h"

namespace allot {

/// The SchedulerDomain objects, followed by the domains that only the flags of Volcano's schedulers describe.
std::vector<Domain> domainsOf(const Snapshot& snapshot);

bool anyServes(const std::vector<Domain>& domains, std::string_view schedulerName);

}  // namespace allot
