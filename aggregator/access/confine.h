#pragma once

#include "aggregator/access/rules.h"
#include "shared/http/message.h"

namespace allot::access {

/// Takes out of an answer what lies beyond the namespace `ns`, or with none beyond all namespaces' pods. Of the
/// warnings only those stay that are known to be harmless. `current` is whether the cluster is being watched.
void confine(http::Response& response, const Confinement& confinement, const std::string& ns, bool current);

}  // namespace allot::access
