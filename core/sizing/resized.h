#pragma once

#include "core/admission/quota.h"
#include "core/model/kinds/workload.h"

namespace allot {

/// Sets the figures that `change` has.
void setSizes(PodResourceSpec& spec, const PodSize& change);
Pod resized(Pod pod, const PodSize& change);
/// Its template then differs from that of all its pods.
Workload resized(Workload workload, const PodSize& change);

/// Why the API server would not let a pod have these figures, quotas aside, or why they would change its QoS class.
std::optional<std::string> whyNotAdmitted(const Snapshot& snapshot, const Pod& pod, const PodSize& change);

/// The room that nodes and quotas have for resizes in place.
class ResizeRoom {
 public:
  /// Both must outlive it.
  ResizeRoom(const Snapshot& snapshot, Gaps& gaps) : snapshot_(snapshot), gaps_(gaps), quotas_(snapshot, gaps) {}

  /// Why the pod can't be resized like that. If it can, the room is taken. What a cut frees is not given out again.
  std::optional<std::string> take(const Pod& pod, const PodSize& change);

 private:
  std::optional<std::string> whyNotOnNode(const Pod& before, const Pod& after);

  const Snapshot& snapshot_;
  Gaps& gaps_;
  QuotaUsage quotas_;
  ByName<Amounts> taken_;  ///< By node.
};

}  // namespace allot
