#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/snapshot.h"
#include "shared/kube/client.h"

namespace allot {

/// The pods are the snapshot's.
struct LiftedGates {
  struct Failure {
    const Pod* pod;
    Error error;

    /// Such as "default/web-0 stays gated: ...".
    std::string text() const { return pod->key() + " stays gated: " + error.what(); }
  };
  std::vector<const Pod*> lifted;
  std::vector<Failure> failures;
};

/// Lifts our gate from each pod that has it, whatever the policies say. An empty `ns` means all namespaces. A pod that
/// the API server refuses doesn't stop the rest. Throws where the API server can't be reached.
LiftedGates liftGates(kube::Client& client, const Snapshot& snapshot, std::string_view ns);

}  // namespace allot
