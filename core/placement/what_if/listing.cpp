#include "core/placement/what_if/listing.h"

namespace allot {

void addRequests(Amounts& total, const Pod& pod, int64_t times) {
  for (const auto& [resource, amount] : pod.effective->requests) {
    int64_t product = 0;
    if (__builtin_mul_overflow(amount.value, times, &product)) product = INT64_MAX;
    total[resource] += Amount(product);
  }
}

void Listing::addRemoval(Placement& placement, const Replica& replica) {
  placement.remove.push_back({replica.original->name, replica.original->node, replica.originalSubset});
}

void Listing::addResult(Placement& placement, const Replica& replica, PendingPods pendingPods) {
  if (replica.original != nullptr && !listed_.insert(&replica).second) return;
  for (const Pod* victim : replica.victims) placement.preempt.push_back({victim->ns, victim->name, victim->node});
  if (replica.state == Replica::State::Deleted) return;
  if (replica.running() && replica.holdsOriginal()) {
    if (!replica.original->node.empty() || pendingPods == PendingPods::IfTheyStay) return;
  }

  const Pod& pod = *replica.pod;
  const bool hasName = replica.original != nullptr || !pod.uid.empty();
  const std::optional<NodeId> node = replica.decision.node ? replica.decision.node : replica.pinnedNode;
  std::vector<PodPlacement>& list = replica.running() ? placement.add : placement.pending;
  list.push_back({hasName ? pod.name : "", node ? cluster_.node(*node).name : "",
                  std::string(replica.decision.subsetName()), replica.decision.reasons,
                  replica.state != Replica::State::Wanted});
  if (replica.waiting() && !replica.isExpendable()) ++placement.missing;
}

}  // namespace allot
