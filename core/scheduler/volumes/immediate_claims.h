#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/scheduler/volumes/volume_binder.h"

namespace allot {

/// A new Immediate claim gets its volume before the pod is scheduled, in a place that nobody can foresee. The pod is
/// tried in all those places at once, so that a no is certain. A yes holds only if it would fit in each of them.
class ImmediateClaims {
 public:
  ImmediateClaims(const Snapshot& snapshot, const ClusterState& cluster, VolumeBinder& binder, Gaps& gaps)
      : snapshot_(snapshot), cluster_(cluster), binder_(binder), gaps_(gaps) {}

  /// A test of whether the claim's volume may come to be where a node can use it.
  std::function<bool(NodeId)> mayReach(const PodClaim& claim);
  /// Where a volume of the class may be made.
  const VolumeTopology& reachOf(const StorageClass& storageClass) { return placesOfClass(storageClass).all; }

  /// The pod has been bound to `node`, which was one of `feasible`. Notes a gap unless it would fit wherever its
  /// volumes may be, even if those of the earlier such pods are there too.
  void podBound(const Pod& pod, const std::vector<PodClaim>& claims, NodeId node, const NodeSet& feasible);
  void podEvicted(const Pod& pod) { unsure_.erase(&pod); }

 private:
  /// Such as one zone.
  struct Place {
    Labels topology;                           ///< Of a volume that would be made there.
    const PersistentVolume* volume = nullptr;  ///< Or one of those that are there,
    int64_t volumes = 0;                       ///< and their number.
  };
  struct ClassPlaces {
    std::vector<Place> each;  ///< Empty where a volume can be used from everywhere.
    VolumeTopology all;
  };

  const ClassPlaces& placesOfClass(const StorageClass& storageClass);
  std::vector<Place> placesOf(const PodClaim& claim);
  bool isIn(const Place& place, NodeId node);
  bool hasRoom(const Place& place, const Pod& pod, const PodClaim& claim, const NodeSet& feasible);

  const Snapshot& snapshot_;
  const ClusterState& cluster_;
  VolumeBinder& binder_;
  Gaps& gaps_;
  std::map<const StorageClass*, ClassPlaces> byClass_;
  std::map<const Pod*, NodeId> unsure_;  ///< The bound pods that may end up in another place.
  bool hasNotedGap_ = false;
};

}  // namespace allot
