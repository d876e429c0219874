#include "core/scheduler/volumes/pod_claims.h"

#include <fmt/core.h>

#include "core/model/kinds/claim.h"

namespace allot {
namespace {

template <class Kind>
bool isNotGiven(const Snapshot& snapshot) {
  return snapshot.all<Kind>().health().state == Health::State::NotGiven;
}

bool hasRun(const Pod* pod) { return pod != nullptr && !pod->node.empty(); }

/// A pod that is made anew gets new ephemeral volumes, because the old ones go with the old pod.
bool isMadeAnew(const Pod& pod, const PodVolume& volume, const PersistentVolumeClaim& claim) {
  return volume.source == PodVolume::Source::Ephemeral && pod.planned && claim.state.ownerPod == pod.name;
}

/// Follows one claim to its volume or its class.
class ClaimLookup {
 public:
  ClaimLookup(const Snapshot& snapshot, FreeVolumes& freeVolumes, Gaps& gaps, PodClaim& claim)
      : snapshot_(snapshot), freeVolumes_(freeVolumes), gaps_(gaps), claim_(claim) {}

  void run(const Pod& pod, const PodVolume& volume) {
    const Known<PersistentVolumeClaim> claims = snapshot_.all<PersistentVolumeClaim>();
    object_ = claims.notingGap(gaps_).find(pod.ns, claim_.ref.name);
    if (object_ != nullptr && isMadeAnew(pod, volume, *object_)) object_ = nullptr;
    if (object_ != nullptr) {
      claim_.spec = &object_->spec;
      // What was last seen of a claim may be out of date, but a binding never changes.
      if (claims.health().complete() || object_->state.bound) followObject(pod);
      return;
    }
    const bool podExists = !pod.planned && !pod.uid.empty();
    // A StatefulSet's pod that is in the files has its claims already, even if the files leave claims out.
    const bool isLeftOut = volume.source == PodVolume::Source::ClaimTemplate &&
                           isNotGiven<PersistentVolumeClaim>(snapshot_) && hasRun(snapshot_.pod(pod.ns, pod.name));
    if (volume.claimTemplate && !podExists && !isLeftOut) {
      claim_.spec = volume.claimTemplate.get();
      if (claims.health().complete()) followSpec();
    } else if (claims.referredTo(pod.ns, claim_.ref.name, gaps_).missing) {
      refuse(reason::kClaimMissing,
             volume.source == PodVolume::Source::Ephemeral
                 ? "waiting for ephemeral volume controller to create the persistentvolumeclaim " + quotedName()
                 : fmt::format("persistentvolumeclaim {} not found", quotedName()));
    }
  }

 private:
  using State = PodClaim::State;

  std::string quotedName() const { return '"' + claim_.ref.name + '"'; }
  bool exists() const { return object_ != nullptr && object_->state.exists; }
  /// A claim that the cluster has left unbound stays so, unless a manifest brings what it was waiting for.
  bool mayBindTo(const Object& volumeOrClass) const {
    return !exists() || (snapshot_.origin == Origin::Cluster && !volumeOrClass.meta.wasCreated());
  }

  void refuse(std::string_view code, std::string text) {
    claim_.state = State::Unusable;
    claim_.refusal = Reason(code, claim_.ref.name, std::move(text));
  }

  void followObject(const Pod& pod) {
    const PersistentVolumeClaim::State& state = object_->state;
    claim_.selectedNode = state.selectedNode;
    if (state.lost) {
      refuse(reason::kVolumeMissing,
             fmt::format("persistentvolumeclaim {} bound to non-existent persistentvolume \"{}\"", quotedName(),
                         claim_.spec->volumeName));
    } else if (state.deleting) {
      refuse(reason::kClaimMissing, fmt::format("persistentvolumeclaim {} is being deleted", quotedName()));
    } else if (claim_.source == PodVolume::Source::Ephemeral && state.exists && state.ownerPod != pod.name) {
      refuse(reason::kClaimInUse, fmt::format("PVC {} was not created for pod {} (pod is not owner)",
                                              claim_.ref.qualifiedName(), pod.key()));
    } else {
      followSpec();
    }
  }

  void followSpec() {
    if (claim_.spec->volumeName.empty()) {
      followClass();
      return;
    }
    const Referred<PersistentVolume> volume =
        snapshot_.all<PersistentVolume>().referredTo("", claim_.spec->volumeName, gaps_);
    if (volume.object == nullptr && !volume.missing) return;
    claim_.volume = volume.object;
    claim_.state = getsNamedVolume() ? State::Bound : State::Unbound;
  }

  bool getsNamedVolume() {
    if (object_ != nullptr && object_->state.bound) return true;
    const PersistentVolume* volume = claim_.volume;
    const bool isDescribedByHand = !exists() && snapshot_.origin != Origin::Cluster;
    if (volume == nullptr) return isDescribedByHand;
    if (!mayBindTo(*volume)) return false;
    if (const auto& holder = volume->claimRef) {
      const bool isSameClaim = holder->uid.empty() || (object_ != nullptr && holder->uid == object_->meta.uid);
      return holder->ns == claim_.ref.ns && holder->name == claim_.ref.name && (isSameClaim || isDescribedByHand);
    }
    if (isDescribedByHand) return true;
    return satisfies(*volume, *claim_.spec) && (!findClassName() || volume->storageClass == claim_.className);
  }

  /// False where it depends on a default that can't be known.
  bool findClassName() {
    if (claim_.spec->storageClass) {
      claim_.className = *claim_.spec->storageClass;
      return true;
    }
    claim_.className = defaultStorageClass(snapshot_, gaps_);
    if (claim_.className.empty() && isNotGiven<StorageClass>(snapshot_)) {
      if (exists()) return true;  // It would have got the default by now.
      gaps_.noteNotGiven(StorageClass::kKind);
      return false;
    }
    return snapshot_.all<StorageClass>().health().complete();
  }

  void followClass() {
    if (!findClassName()) return;
    if (!claim_.className.empty()) {
      const Referred<StorageClass> found = snapshot_.all<StorageClass>().referredTo("", claim_.className, gaps_);
      if (found.object == nullptr && !found.missing) return;
      claim_.storageClass = found.object;
    }
    const StorageClass* storageClass = claim_.storageClass;
    const bool isDelayed = storageClass != nullptr && storageClass->waitsForConsumer;
    const Known<PersistentVolume> volumes = snapshot_.all<PersistentVolume>();
    const bool hasNoVolumes = volumes.notingGap(gaps_).empty();
    if (!volumes.health().complete()) return;

    const std::string_view uid = object_ == nullptr ? std::string_view() : object_->meta.uid;
    const PersistentVolume* reserved = freeVolumes_.reservedFor(claim_.ref, uid, *claim_.spec);
    if (reserved != nullptr && (isDelayed || mayBindTo(*reserved))) {
      claim_.volume = reserved;
      claim_.state = State::Bound;
    } else if (!isDelayed && !mayStillBind()) {
      claim_.state = State::Unbound;
    } else if (hasNoVolumes && isNotGiven<PersistentVolume>(snapshot_) && asksForStaticVolume()) {
      gaps_.noteNotGiven(PersistentVolume::kKind);
    } else {
      claim_.state = isDelayed ? State::Delayed : State::Immediate;
    }
  }

  bool asksForStaticVolume() const {
    if (claim_.storageClass != nullptr) return claim_.storageClass->provisioner.empty();
    return claim_.spec->storageClass == "";
  }

  bool mayStillBind() {
    if (!exists() || (claim_.storageClass != nullptr && mayBindTo(*claim_.storageClass))) return true;
    return std::ranges::any_of(freeVolumes_.bestAnywhere(claim_.className, *claim_.spec, {}),
                               [&](const PersistentVolume* volume) { return mayBindTo(*volume); });
  }

  const Snapshot& snapshot_;
  FreeVolumes& freeVolumes_;
  Gaps& gaps_;
  PodClaim& claim_;
  const PersistentVolumeClaim* object_ = nullptr;  ///< Null for a claim that will be made from a template.
};

}  // namespace

std::optional<CsiVolume> PodClaim::csiVolume() const {
  if (volume != nullptr) return volume->csi;
  if (!candidates.empty()) return candidates.front()->csi;
  if (storageClass == nullptr || storageClass->driver.empty()) return std::nullopt;
  return CsiVolume{storageClass->driver, "claim " + ref.qualifiedName()};
}

PodClaim lookUpClaim(const Snapshot& snapshot, FreeVolumes& freeVolumes, const Pod& pod, const PodVolume& volume,
                     Gaps& gaps) {
  PodClaim claim{.ref = {std::string(PersistentVolumeClaim::kKind), pod.ns, volume.claimIn(pod.name)},
                 .source = volume.source};
  ClaimLookup(snapshot, freeVolumes, gaps, claim).run(pod, volume);
  return claim;
}

const ClaimSpec* claimSpecOf(const Snapshot& snapshot, const Pod& pod, const PodVolume& volume) {
  const auto* claim = snapshot.all<PersistentVolumeClaim>().seenSoFar().find(pod.ns, volume.claimIn(pod.name));
  return claim == nullptr || isMadeAnew(pod, volume, *claim) ? volume.claimTemplate.get() : &claim->spec;
}

}  // namespace allot
