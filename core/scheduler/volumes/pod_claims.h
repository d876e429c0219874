#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/reason.h"
#include "core/scheduler/volumes/free_volumes.h"

namespace allot {

/// One claim of a pod, as it stands once the PersistentVolume controller has done what it can without the scheduler.
struct PodClaim {
  enum class State {
    Unchecked,    ///< What it depends on could not be read, or is not in the files. It is no constraint.
    Unusable,     ///< It is missing, lost, being deleted or another pod's. `refusal` says which.
    Unbound,      ///< It should be bound before the pod is scheduled, and won't be.
    Bound,        ///< To `volume`, which is null if that doesn't exist.
    Delayed,      ///< It waits for its first consumer.
    Provisioned,  ///< It was Delayed, and the simulation has had a volume made for it in `topology`.
    Immediate,    ///< It is new, and gets one of `candidates`, or else a new volume, without regard to the pod.
  };

  ObjectRef ref;
  PodVolume::Source source = PodVolume::Source::Claim;
  State state = State::Unchecked;
  std::optional<Reason> refusal;
  const ClaimSpec* spec = nullptr;  ///< Null where the claim was not found.
  std::string className;
  const StorageClass* storageClass = nullptr;  ///< Null where it has none, and once it is bound.
  std::string selectedNode;
  const PersistentVolume* volume = nullptr;
  FreeVolumes::List candidates;
  Labels topology;
  bool volumeIsGuess = false;  ///< The simulation has picked `volume` from candidates that are in different places.

  /// What it counts as against a node's limit of volumes.
  std::optional<CsiVolume> csiVolume() const;
};

/// Looks up the claim of one of a pod's volumes. It leaves `candidates` to the caller: an Immediate claim that has none
/// and no provisioner is then Unbound.
PodClaim lookUpClaim(const Snapshot& snapshot, FreeVolumes& freeVolumes, const Pod& pod, const PodVolume& volume,
                     Gaps& gaps);

/// The claim that a volume of the pod uses, or the template from which it will be made. Null where neither is known.
const ClaimSpec* claimSpecOf(const Snapshot& snapshot, const Pod& pod, const PodVolume& volume);

}  // namespace allot
