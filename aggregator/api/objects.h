#pragma once

#include "aggregator/api/call.h"
#include "aggregator/cluster/decode/rule.h"

namespace allot::api {

/// What the routes of policies, domains and schedules share. The call's names are the namespace, if any, and the name.
void putObject(const Call& call, const RuleKind& kind);
http::Response removeObject(const Call& call, const RuleKind& kind);

void writeObject(json::Writer& out, const Meta& meta);
/// The snapshot's, and one for each object of `kind` that can't be used.
std::vector<std::string> warningsAbout(const Snapshot& snapshot, const RuleKind& kind);

}  // namespace allot::api
