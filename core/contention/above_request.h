#pragma once

#include "core/model/snapshot.h"
#include "shared/model/kill.h"

namespace allot {

/// For a kill because the node ran out of memory: the pod or the service that was furthest above its request.
std::optional<AboveRequest> furthestAboveRequest(const Snapshot& snapshot, const Kill& kill);

}  // namespace allot
