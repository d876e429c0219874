#pragma once

#include <vector>

#include "core/scheduler/volumes/claim_users.h"
#include "core/scheduler/volumes/volume_binder.h"

namespace allot {

/// Finds what the scheduler lets pass, although it would keep the pod's volumes from being made or mounted.
class StartCheck {
 public:
  StartCheck(const Snapshot& snapshot, const ClusterState& cluster, VolumeBinder& binder, Gaps& gaps)
      : snapshot_(snapshot), binder_(binder), gaps_(gaps), users_(cluster) {}

  /// Notes a gap for each such thing. The scheduler may choose any of `feasible`.
  void run(const Pod& pod, const std::vector<PodClaim>& claims, const NodeSet& feasible);
  /// For a pod that has `nodeName`, and so meets none of the filters.
  void runWithoutScheduler(const Pod& pod, const std::vector<PodClaim>& claims, NodeId node);
  /// Warns if a claim's driver runs on other nodes, but not on this one.
  void checkDrivers(const std::vector<PodClaim>& claims, NodeId node);

  void podMoved(const Pod& pod, NodeId node, int change) { users_.podMoved(pod, node, change); }

 private:
  void checkMultiAttach(const Pod& pod, const PodClaim& claim, const NodeSet& feasible);
  /// `claim` is one of `claims`, and has no volume yet.
  void checkNewVolume(const PodClaim& claim, const std::vector<PodClaim>& claims, const NodeSet& feasible);
  bool attachesToOneNode(const PodClaim& claim);
  bool runsSomewhere(const std::string& driver);
  void noteGap(const PodClaim& claim, std::string_view problem);

  const Snapshot& snapshot_;
  VolumeBinder& binder_;
  Gaps& gaps_;
  ClaimUsers users_;
  ByName<bool> runsSomewhere_;
};

}  // namespace allot
