#pragma once

#include "agent/cgroup/tree.h"

namespace allot::cgroup {

/// The samples since the last call, with each cgroup's settings and the node's sums. Begins the next interval.
Measurement measure(Tree& tree, Moment moment, Duration interval);

}  // namespace allot::cgroup
