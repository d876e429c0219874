#include "core/scheduler/devices/claim_ledger.h"

namespace allot {

ClaimLedger::ClaimLedger(const Snapshot& snapshot, const ClusterState& cluster)
    : snapshot_(snapshot), cluster_(cluster), inventory_(snapshot, cluster), allocator_(snapshot, inventory_) {
  for (const ResourceClaim& claim : snapshot.all<ResourceClaim>().seenSoFar()) {
    if (claim.allocation) addAllocatedClaim(claim);
  }
  // The snapshot's nodes have the first numbers.
  for (NodeId node = 0; node < snapshot.nodes().size(); ++node) {
    for (const Pod* pod : snapshot.podsOn(cluster.node(node).name)) {
      if (pod->devices && !pod->finished()) addRunningPod(*pod, node);
    }
  }
}

void ClaimLedger::addAllocatedClaim(const ResourceClaim& claim) {
  DeviceAllocation allocation;
  for (const DeviceName& device : claim.allocation->devices) allocation.devices.push_back(inventory_.idOf(device));
  if (!claim.allocation->nodeSelector.empty()) allocation.nodeSelectors.push_back(&claim.allocation->nodeSelector);
  setState(claim.meta.qualifiedName(), {std::move(allocation), std::ssize(claim.reservedFor)});
}

void ClaimLedger::addRunningPod(const Pod& pod, NodeId node) {
  // In a cluster, the claims' status is the whole truth. Files may be written by hand, and leave it out.
  const bool trustsStatus = snapshot_.origin != Origin::Files;
  Gaps ignored;
  std::vector<UsedClaim> claims = resourceClaimsOf(snapshot_, pod, trustsStatus ? ignored : gapsAtStart_).claims;
  std::erase_if(claims, [&](const UsedClaim& claim) {
    if (claim.object == nullptr || !claim.object->allocation) return trustsStatus;
    return std::ranges::count(claim.object->reservedFor, pod.name) > 0;
  });
  reserve(pod, claims, node, gapsAtStart_);
}

const ClaimState* ClaimLedger::allocated(const Pod& pod, const UsedClaim& claim) const {
  if (pod.planned && claim.object == nullptr) return nullptr;
  const ClaimState* state = lookup(states_, claim.key);
  return state != nullptr && state->allocation ? state : nullptr;
}

void ClaimLedger::setState(const std::string& key, ClaimState state) {
  const auto count = [&](const ClaimState& each, int change) {
    if (!each.allocation) return;
    for (const DeviceId device : each.allocation->devices) inventory_.countAllocation(device, change);
  };
  ClaimState& known = states_[key];
  count(known, -1);
  known = std::move(state);
  count(known, 1);
}

void ClaimLedger::reserve(const Pod& pod, const std::vector<UsedClaim>& claims, NodeId node, Gaps& gaps) {
  std::vector<ClaimToAllocate> unallocated;
  std::vector<std::string> keys;
  for (const UsedClaim& claim : claims) {
    ++states_[claim.key].consumers;
    if (allocated(pod, claim) != nullptr) continue;
    unallocated.push_back({claim.source, claim.spec});
    keys.push_back(claim.key);
  }
  if (unallocated.empty()) return;
  std::vector<DeviceAllocation> allocations =
      allocator_.allocate(allocator_.needsOf(unallocated, gaps), node, cluster_.node(node), gaps);
  for (size_t i = 0; i < keys.size(); ++i) {
    const ClaimState& before = states_[keys[i]];
    // Planned pods that have the same name have the same key. Each still needs devices of its own.
    if (before.allocation) std::ranges::copy(before.allocation->devices, std::back_inserter(allocations[i].devices));
    setState(keys[i], {std::move(allocations[i]), before.consumers});
  }
}

void ClaimLedger::release(const std::vector<UsedClaim>& claims) {
  for (const UsedClaim& claim : claims) {
    if (--states_[claim.key].consumers <= 0) setState(claim.key, {});
  }
}

void ClaimLedger::podMoved(const Pod& pod, NodeId node, int change) {
  Move move{&pod, pod.key(), pod.devices, node, change};
  const auto isReverseOf = [&](const Move& last) {
    return last.change == -change && last.node == node && last.pod == &pod && last.podKey == move.podKey &&
           last.devices == pod.devices;
  };
  if (!moves_.empty() && isReverseOf(moves_.back())) {
    for (auto& [key, state] : moves_.back().statesBefore) setState(key, std::move(state));
    moves_.pop_back();
    return;
  }

  // The filter has noted the gaps of a pod that is bound, and those of an evicted pod change no answer.
  Gaps ignored;
  const std::vector<UsedClaim> claims = resourceClaimsOf(snapshot_, pod, ignored).claims;
  for (const UsedClaim& claim : claims) move.statesBefore.emplace_back(claim.key, states_[claim.key]);
  moves_.push_back(std::move(move));
  if (change > 0) {
    reserve(pod, claims, node, ignored);
  } else {
    release(claims);
  }
}

}  // namespace allot
