#pragma once

#include "core/model/observation.h"
#include "shared/kube/client.h"

namespace allot {

/// Empty where the cluster has no metrics.k8s.io, or won't show it to us. With `ns`, only that namespace's pods.
std::optional<ClusterMetrics> fetchMetrics(kube::Client& client, const std::string& ns);

}  // namespace allot
