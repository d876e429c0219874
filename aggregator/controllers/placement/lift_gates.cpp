#include "aggregator/controllers/placement/lift_gates.h"

#include "aggregator/controllers/placement/patches.h"
#include "aggregator/runtime/result.h"

namespace allot {

LiftedGates liftGates(kube::Client& client, const Snapshot& snapshot, std::string_view ns) {
  LiftedGates outcome;
  for (const PodPtr& pod : snapshot.pods()) {
    if (!pod->gated() || (!ns.empty() && pod->ns != ns)) continue;
    const runtime::Result result = runtime::sendNow(client, removeGate(*pod));
    if (!result.error) {
      outcome.lifted.push_back(pod.get());
    } else if (result.outcome != runtime::Outcome::NotFound) {
      outcome.failures.push_back({.pod = pod.get(), .error = *result.error});
    }
  }
  return outcome;
}

}  // namespace allot
