#pragma once

#include <thread>

#include "aggregator/daemon/settings.h"
#include "shared/kube/client.h"

namespace allot::aggregator {

/// Keeps the ConfigMap of --publish-ca-to equal to the file of --publish-ca. cert-manager keeps the authority only in a
/// Secret, beside the key, where the CLI's users may not read it. Without those flags, the thread is empty.
std::jthread startPublishingAuthority(const std::shared_ptr<kube::Cluster>& cluster, const Settings& settings);

}  // namespace allot::aggregator
