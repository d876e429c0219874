#pragma once

#include "aggregator/store/series/archive.h"
#include "core/model/snapshot.h"

namespace allot {

/// Of the node, and of its cgroups but the pause containers. `snapshot` gives the pods their names. The result points
/// into both.
std::vector<std::pair<history::Names, history::Slice>> samplesOf(const Snapshot& snapshot, const std::string& node,
                                                                 const Observation& observation);

/// Stores what metrics.k8s.io says about the nodes that have no agent, and about their pods. An agent counts as
/// removed once it has been silent for six of its intervals.
void recordClusterMetrics(history::Archive& archive, const Snapshot& snapshot);

}  // namespace allot
