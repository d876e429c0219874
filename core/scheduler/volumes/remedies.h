#pragma once

#include <string>

#include "core/scheduler/volumes/pod_claims.h"

// What an operator could do about a claim that keeps a pod off a node.
namespace allot {

/// The claim is bound to a volume that doesn't exist.
std::string remedyForMissingVolume(const PodClaim& claim);
/// Only the nodes in `topology` can use the claim's volume.
std::string remedyForDistantVolume(const PodClaim& claim, const VolumeTopology& topology);
/// The claim has no volume, and gets none on `node`.
std::string remedyForUnboundClaim(const PodClaim& claim, const Node& node);
/// The claim has a `refusal`.
std::string remedyForUnusableClaim(const PodClaim& claim);

}  // namespace allot
