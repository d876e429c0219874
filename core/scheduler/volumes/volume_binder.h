#pragma once

#include <map>
#include <vector>

#include "core/scheduler/volumes/pod_claims.h"
#include "core/scheduler/volumes/storage_nodes.h"

namespace allot {

/// Gives claims their volumes as the simulation binds pods, and takes them back. It follows the simulation's steps
/// alone, so each plugin that needs one has its own, and works whichever of the others a profile disables.
class VolumeBinder {
 public:
  /// What a node has for a pod's Delayed claims.
  struct Offer {
    std::vector<std::pair<const PodClaim*, const PersistentVolume*>> matched;
    std::vector<const PodClaim*> toProvision;
    const PodClaim* selectedElsewhere = nullptr;  ///< Its volume is being made for another node.
  };

  VolumeBinder(const Snapshot& snapshot, const ClusterState& cluster)
      : snapshot_(snapshot), nodes_(snapshot, cluster), freeVolumes_(snapshot) {}

  /// In the order of the pod's volumes, each claim once. The pod must have volumes.
  std::vector<PodClaim> claimsOf(const Pod& pod, Gaps& gaps);
  const StorageNode& node(NodeId id) { return nodes_[id]; }
  /// The result points into `claims`.
  Offer offerOn(NodeId id, const std::vector<PodClaim>& claims);
  /// Whether other new claims could take all of this one's candidates before it gets one. It must have some.
  bool mayLoseCandidates(const PodClaim& claim);
  /// Whether the simulation places this pod, and doesn't just put it back where the snapshot has it.
  bool isNew(const Pod& pod) const { return pod.node.empty() || snapshot_.pod(pod.ns, pod.name) != &pod; }

  void podMoved(const Pod& pod, NodeId id, int change);
  void nodeAdded(NodeId id) { nodes_.nodeAdded(id); }

 private:
  /// What a claim has got in the simulation. It lasts while a pod that uses the claim is bound.
  struct Assumed {
    const PersistentVolume* volume = nullptr;  ///< Null where a new one is made, in `topology`.
    Labels topology;
    bool isGuess = false;
    int users = 0;
  };

  void findCandidates(PodClaim& claim, FreeVolumes::List& spokenFor);
  /// The first of an Immediate claim's candidates that the node can use, or null.
  const PersistentVolume* candidateOn(NodeId id, const PodClaim& claim);
  void assume(const Pod& pod, NodeId id);
  void release(const Pod& pod);

  const Snapshot& snapshot_;
  StorageNodes nodes_;
  FreeVolumes freeVolumes_;
  ByName<Assumed> assumed_;  ///< By NAMESPACE/NAME of the claim.
  std::map<const Pod*, std::vector<std::string>> assumedFor_;
  std::optional<ByName<std::vector<const PersistentVolumeClaim*>>> newClaims_;  ///< Those of manifests, by class.
};

/// Whether the same nodes can use both.
bool areInSamePlace(const PersistentVolume& a, const PersistentVolume& b);

}  // namespace allot
