#pragma once

#include "core/model/snapshot.h"
#include "shared/kube/client.h"

namespace allot {

/// Lifts our gate from each pod that has it, in `ns` or with none everywhere, whatever the policies say. Returns
/// those pods. One that the API server refuses becomes a warning.
std::vector<const Pod*> liftGates(kube::Client& client, const Snapshot& snapshot, std::string_view ns,
                                  std::vector<std::string>& warnings);

}  // namespace allot
