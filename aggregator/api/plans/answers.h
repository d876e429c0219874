#pragma once

#include "aggregator/api/call.h"
#include "core/plans/outage.h"

namespace allot::api {

/// `notices` are those of the input.
http::Response answerSteps(const Call& call, const Snapshot& snapshot, std::string_view kind, plans::StepPlan plan,
                           Notices notices);
http::Response answerOutages(const Call& call, std::vector<plans::Outage> outages, Notices notices);

}  // namespace allot::api
