#include "core/scheduler/volumes/free_volumes.h"

#include <algorithm>

namespace allot {

bool satisfies(const PersistentVolume& volume, const ClaimSpec& claim) {
  return volume.capacity >= claim.storage && volume.block == claim.block && !volume.deleting &&
         volume.accessModes.covers(claim.accessModes) && volume.attributesClass == claim.attributesClass;
}

void FreeVolumes::buildIndex() {
  if (indexed_) return;
  indexed_ = true;
  // A claim that names its volume gets it, whether or not a pod uses that claim.
  std::set<std::string_view> named;
  for (const PersistentVolumeClaim& claim : snapshot_.all<PersistentVolumeClaim>().seenSoFar()) {
    if (!claim.state.exists || claim.meta.uid.empty()) named.insert(claim.spec.volumeName);
  }
  for (const PersistentVolume& volume : snapshot_.all<PersistentVolume>().seenSoFar()) {
    if (volume.claimRef) {
      byClaimRef_[volume.claimRef->ns + "/" + volume.claimRef->name].push_back(&volume);
    } else if (volume.available && !named.contains(volume.meta.name)) {
      byClass_[volume.storageClass].bySize.push_back(&volume);
    }
  }
  for (auto& [name, ofClass] : byClass_) {
    std::ranges::stable_sort(ofClass.bySize, {}, &PersistentVolume::capacity);
    for (const PersistentVolume* volume : ofClass.bySize) ofClass.byNode.add(*volume, volume->nodeAffinity);
  }
}

bool FreeVolumes::canBind(const PersistentVolume& volume, const ClaimSpec& claim, const List& except) const {
  return satisfies(volume, claim) && !taken_.contains(&volume) && std::ranges::count(except, &volume) == 0 &&
         matches(claim.selector, volume.labels);
}

const PersistentVolume* FreeVolumes::reservedFor(const ObjectRef& claim, std::string_view uid, const ClaimSpec& spec) {
  buildIndex();
  const List* volumes = lookup(byClaimRef_, claim.qualifiedName());
  if (volumes == nullptr) return nullptr;
  const auto found = std::ranges::find_if(*volumes, [&](const PersistentVolume* volume) {
    return (volume->claimRef->uid.empty() || volume->claimRef->uid == uid) && satisfies(*volume, spec);
  });
  return found == volumes->end() ? nullptr : *found;
}

const PersistentVolume* FreeVolumes::smallestOn(const Labels& node, std::string_view storageClass,
                                                const ClaimSpec& claim, const List& except) {
  buildIndex();
  const OfClass* ofClass = lookup(byClass_, storageClass);
  if (ofClass == nullptr) return nullptr;
  const PersistentVolume* smallest = nullptr;
  ofClass->byNode.visitListsFor(node, [&](const List& volumes) {
    const auto found = std::ranges::find_if(volumes, [&](const PersistentVolume* volume) {
      return canBind(*volume, claim, except) && volume->nodeAffinity.includes(node);
    });
    if (found != volumes.end() && (smallest == nullptr || (*found)->capacity < smallest->capacity)) smallest = *found;
  });
  return smallest;
}

FreeVolumes::List FreeVolumes::bestAnywhere(std::string_view storageClass, const ClaimSpec& claim, const List& except) {
  buildIndex();
  List best;
  const OfClass* ofClass = lookup(byClass_, storageClass);
  if (ofClass == nullptr) return best;
  const auto rank = [](const PersistentVolume* it) { return std::pair(it->accessModes.count(), it->capacity.value); };
  for (const PersistentVolume* volume : ofClass->bySize) {
    if (!canBind(*volume, claim, except)) continue;
    if (!best.empty() && rank(volume) < rank(best.front())) best.clear();
    if (best.empty() || rank(volume) == rank(best.front())) best.push_back(volume);
  }
  return best;
}

}  // namespace allot
