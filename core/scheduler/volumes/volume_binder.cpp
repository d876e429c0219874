#include "core/scheduler/volumes/volume_binder.h"

#include <algorithm>

#include "core/model/kinds/claim.h"

namespace allot {

bool areInSamePlace(const PersistentVolume& a, const PersistentVolume& b) {
  return a.nodeAffinity == b.nodeAffinity && a.zones == b.zones;
}

std::vector<PodClaim> VolumeBinder::claimsOf(const Pod& pod, Gaps& gaps) {
  using State = PodClaim::State;
  std::vector<PodClaim> claims;
  FreeVolumes::List spokenFor;
  for (const PodVolume& volume : pod.volumes->all) {
    if (!volume.hasClaim()) continue;
    PodClaim claim = lookUpClaim(snapshot_, freeVolumes_, pod, volume, gaps);
    if (std::ranges::count(claims, claim.ref, &PodClaim::ref) > 0) continue;
    const bool mayBeAssumed = claim.state != State::Bound && claim.state != State::Unusable && !assumed_.empty();
    if (const Assumed* assumed = mayBeAssumed ? lookup(assumed_, claim.ref.qualifiedName()) : nullptr) {
      claim.state = assumed->volume == nullptr ? State::Provisioned : State::Bound;
      claim.volume = assumed->volume;
      claim.topology = assumed->topology;
      claim.volumeIsGuess = assumed->isGuess;
    } else if (claim.state == State::Immediate) {
      findCandidates(claim, spokenFor);
    }
    claims.push_back(std::move(claim));
  }
  return claims;
}

void VolumeBinder::findCandidates(PodClaim& claim, FreeVolumes::List& spokenFor) {
  claim.candidates = freeVolumes_.bestAnywhere(claim.className, *claim.spec, spokenFor);
  if (claim.candidates.empty()) {
    if (claim.storageClass == nullptr || claim.storageClass->provisioner.empty())
      claim.state = PodClaim::State::Unbound;
    return;
  }
  const PersistentVolume* first = claim.candidates.front();
  const auto isWithFirst = [&](const PersistentVolume* other) { return areInSamePlace(*first, *other); };
  if (!std::ranges::all_of(claim.candidates, isWithFirst)) return;
  // It makes no difference which of them the claim gets.
  claim.state = PodClaim::State::Bound;
  claim.volume = first;
  spokenFor.push_back(first);
}

bool VolumeBinder::mayLoseCandidates(const PodClaim& claim) {
  if (!newClaims_) {
    newClaims_.emplace();
    Gaps ignored;
    const std::string defaultClass = defaultStorageClass(snapshot_, ignored);
    for (const PersistentVolumeClaim& each : snapshot_.all<PersistentVolumeClaim>().seenSoFar()) {
      if (each.state.exists || !each.spec.volumeName.empty()) continue;
      (*newClaims_)[each.spec.storageClass.value_or(defaultClass)].push_back(&each);
    }
  }
  std::vector<const PersistentVolumeClaim*> rivals = (*newClaims_)[claim.className];
  std::erase_if(rivals, [&](const PersistentVolumeClaim* other) {
    return other->meta.ref() == claim.ref || assumed_.contains(other->meta.qualifiedName());
  });
  if (rivals.size() < claim.candidates.size()) return false;
  const auto wantsTheSame = [&](const PersistentVolumeClaim* other) {
    const FreeVolumes::List best = freeVolumes_.bestAnywhere(claim.className, other->spec, {});
    return std::ranges::count(best, claim.candidates.front()) > 0;
  };
  return std::ranges::count_if(rivals, wantsTheSame) >= std::ssize(claim.candidates);
}

const PersistentVolume* VolumeBinder::candidateOn(NodeId id, const PodClaim& claim) {
  const StorageNode& node = nodes_[id];
  const auto found = std::ranges::find_if(claim.candidates, [&](const PersistentVolume* volume) {
    return node.affinityOf(*volume).includes(node.labels()) && isInZoneOf(*volume, node.labels());
  });
  return found == claim.candidates.end() ? nullptr : *found;
}

VolumeBinder::Offer VolumeBinder::offerOn(NodeId id, const std::vector<PodClaim>& claims) {
  const StorageNode& node = nodes_[id];
  Offer offer;
  std::vector<const PodClaim*> toMatch;
  for (const PodClaim& claim : claims) {
    if (claim.state != PodClaim::State::Delayed) continue;
    if (claim.selectedNode.empty()) {
      toMatch.push_back(&claim);
    } else if (claim.selectedNode == node.node->name) {
      offer.toProvision.push_back(&claim);
    } else {
      return {.selectedElsewhere = &claim};
    }
  }
  if (toMatch.size() > 1) std::ranges::stable_sort(toMatch, {}, [](const PodClaim* it) { return it->spec->storage; });
  FreeVolumes::List chosen;
  for (const PodClaim* claim : toMatch) {
    if (const auto* volume = freeVolumes_.smallestOn(node.labels(), claim->className, *claim->spec, chosen)) {
      chosen.push_back(volume);
      offer.matched.emplace_back(claim, volume);
    } else {
      offer.toProvision.push_back(claim);
    }
  }
  return offer;
}

void VolumeBinder::podMoved(const Pod& pod, NodeId id, int change) {
  if (!pod.volumes) return;
  if (change < 0) {
    release(pod);
  } else if (isNew(pod)) {
    assume(pod, id);
  }
}

void VolumeBinder::assume(const Pod& pod, NodeId id) {
  Gaps ignored;  // The filters note what the answer depends on.
  const std::vector<PodClaim> claims = claimsOf(pod, ignored);
  const auto give = [&](const PodClaim& claim, Assumed assumed) {
    if (assumed.volume != nullptr) freeVolumes_.take(*assumed.volume);
    assumed_.emplace(claim.ref.qualifiedName(), std::move(assumed));
  };
  for (const PodClaim& claim : claims) {
    if (claim.candidates.empty()) continue;
    const PersistentVolume* usable = claim.volume == nullptr ? candidateOn(id, claim) : claim.volume;
    give(claim, {.volume = usable == nullptr ? claim.candidates.front() : usable, .isGuess = claim.volume == nullptr});
  }
  const Offer offer = offerOn(id, claims);
  for (const auto& [claim, volume] : offer.matched) give(*claim, {.volume = volume});
  for (const PodClaim* claim : offer.toProvision) {
    give(*claim, {.topology = nodes_[id].topologyOf(claim->storageClass->driver)});
  }
  for (const PodClaim& claim : claims) {
    if (Assumed* assumed = lookup(assumed_, claim.ref.qualifiedName())) {
      ++assumed->users;
      assumedFor_[&pod].push_back(claim.ref.qualifiedName());
    }
  }
}

void VolumeBinder::release(const Pod& pod) {
  const auto entry = assumedFor_.extract(&pod);
  if (entry.empty()) return;
  for (const std::string& key : entry.mapped()) {
    const auto assumed = assumed_.find(key);
    if (assumed == assumed_.end() || --assumed->second.users > 0) continue;
    if (assumed->second.volume != nullptr) freeVolumes_.giveBack(*assumed->second.volume);
    assumed_.erase(assumed);
  }
}

}  // namespace allot
