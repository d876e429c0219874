#pragma once

#include "aggregator/api/call.h"
#include "aggregator/cluster/decode/kinds.h"

namespace allot::api {

/// What the routes of policies, domains and schedules share. The call's names are the namespace, if any, and the name.
void putObject(const Call& call, const ApiResource& kind);
http::Response removeObject(const Call& call, const ApiResource& kind);

void writeObject(json::Writer& out, const Meta& meta);
/// The snapshot's, and one for each object of `kind` that can't be used.
Notices warningsAbout(const Snapshot& snapshot, const ApiResource& kind);

}  // namespace allot::api
