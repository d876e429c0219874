#pragma once

#include "aggregator/cluster/decode/api_resource.h"
#include "shared/kube/client.h"

namespace allot {

/// Whether the API server's discovery, which any user may read, shows that it doesn't serve `resource`. It is false
/// where discovery can't be read.
bool isKnownNotServed(kube::Client& client, const ApiResource& resource);

}  // namespace allot
