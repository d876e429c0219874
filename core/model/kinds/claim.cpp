#include "core/model/kinds/claim.h"

#include "core/model/kinds/volumes.h"

namespace allot {
namespace {

StorageRequest requestOfNewClaim(const Snapshot& snapshot, std::string name, const ClaimSpec& spec, Gaps& gaps) {
  return {std::move(name), spec.storageClass ? *spec.storageClass : defaultStorageClass(snapshot, gaps), spec.storage};
}

StorageRequest requestOfClaim(const Snapshot& snapshot, const PersistentVolumeClaim& claim, Gaps& gaps) {
  if (!claim.state.bound) return requestOfNewClaim(snapshot, claim.meta.name, claim.spec, gaps);
  return {claim.meta.name, claim.spec.storageClass.value_or(""), std::max(claim.spec.storage, claim.state.allocated)};
}

void keepClaimBinding(PersistentVolumeClaim& applied, const PersistentVolumeClaim& live) {
  applied.meta.uid = live.meta.uid;
  applied.state = live.state;
  if (!live.spec.volumeName.empty()) applied.spec.volumeName = live.spec.volumeName;
  if (live.spec.storageClass || live.state.bound) applied.spec.storageClass = live.spec.storageClass;
}

void keepVolumeBinding(PersistentVolume& applied, const PersistentVolume& live) {
  if (live.claimRef) applied.claimRef = live.claimRef;
  applied.available = live.available;
  applied.deleting = live.deleting;
}

}  // namespace

std::string defaultStorageClass(const Snapshot& snapshot, Gaps& gaps) {
  // Of several defaults the newest wins, and of those the first by name.
  const StorageClass* newest = nullptr;
  for (const StorageClass& each : snapshot.all<StorageClass>().notingGap(gaps)) {
    if (each.isDefault && (newest == nullptr || each.meta.created > newest->meta.created)) newest = &each;
  }
  return newest == nullptr ? "" : newest->meta.name;
}

std::vector<StorageRequest> storageRequestsIn(const Snapshot& snapshot, std::string_view ns, Gaps& gaps) {
  std::vector<StorageRequest> requests;
  for (const PersistentVolumeClaim& claim : snapshot.all<PersistentVolumeClaim>().notingGap(gaps).inNamespace(ns)) {
    requests.push_back(requestOfClaim(snapshot, claim, gaps));
  }
  return requests;
}

std::optional<StorageRequest> storageRequestOf(const Snapshot& snapshot, const Object& object, Gaps& gaps) {
  const auto* claim = as<PersistentVolumeClaim>(object);
  if (claim == nullptr) return std::nullopt;
  return requestOfClaim(snapshot, *claim, gaps);
}

std::vector<StorageRequest> claimsToCreate(const Snapshot& snapshot, const Pod& pod, Gaps& gaps) {
  std::vector<StorageRequest> requests;
  if (!pod.volumes) return requests;
  for (const PodVolume& volume : pod.volumes->all) {
    if (!volume.claimTemplate) continue;
    std::string name = volume.claimIn(pod.name);
    const Known<PersistentVolumeClaim> claims = snapshot.all<PersistentVolumeClaim>();
    if (claims.notingGap(gaps).find(pod.ns, name) != nullptr) continue;
    // A claim that was not seen may exist all the same, and then takes no more of a quota.
    if (!claims.health().complete()) continue;
    requests.push_back(requestOfNewClaim(snapshot, std::move(name), *volume.claimTemplate, gaps));
  }
  return requests;
}

void keepBinding(Object& applied, const Object& live) {
  if (as<PersistentVolumeClaim>(applied) != nullptr && as<PersistentVolumeClaim>(live) != nullptr) {
    keepClaimBinding(static_cast<PersistentVolumeClaim&>(applied), static_cast<const PersistentVolumeClaim&>(live));
  } else if (as<PersistentVolume>(applied) != nullptr && as<PersistentVolume>(live) != nullptr) {
    keepVolumeBinding(static_cast<PersistentVolume&>(applied), static_cast<const PersistentVolume&>(live));
  }
}

}  // namespace allot
