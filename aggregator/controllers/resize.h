#pragma once

#include "core/scaling/firing.h"
#include "shared/kube/client.h"

namespace allot {

/// Carries a firing out on its target, and fills in its `before` and `after`. Doing it twice changes nothing more.
/// Throws with the API server's words.
void resize(kube::Client& client, Firing& firing, std::optional<Headroom>& headroom);

}  // namespace allot
