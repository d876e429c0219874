#pragma once

#include "agent/cgroup/tree.h"
#include "shared/model/kill.h"

namespace allot::oom {

/// Adds what the tree knows to a kill that has its cgroup and time: the pod and container, the victim's last minute
/// of memory, and the node's largest users at that moment.
void addRecording(Kill& kill, const cgroup::Tree& tree);

}  // namespace allot::oom
