#pragma once

#include "core/model/snapshot.h"

namespace allot {

/// What a PersistentVolumeClaim counts for in a quota.
struct StorageRequest {
  std::string claim;         ///< Its name.
  std::string storageClass;  ///< With the cluster's default filled in. Empty for none.
  Amount storage;
};

/// The claims that exist in a namespace.
std::vector<StorageRequest> storageRequestsIn(const Snapshot& snapshot, std::string_view ns, Gaps& gaps);
/// What `object` asks for, if it is a PersistentVolumeClaim.
std::optional<StorageRequest> storageRequestOf(const Snapshot& snapshot, const Object& object, Gaps& gaps);
/// The claims that would be created for a pod, from its ephemeral volumes and from its StatefulSet's templates. Their
/// names follow from the pod's name. Those that exist already are left out.
std::vector<StorageRequest> claimsToCreate(const Snapshot& snapshot, const Pod& pod, Gaps& gaps);

/// `applied` is from a manifest, and replaces `live`. A claim or a PersistentVolume then keeps the binding that the
/// cluster has made, as it does under `kubectl apply`. Other kinds are left as they are.
void keepBinding(Object& applied, const Object& live);

/// The name of the StorageClass that a claim gets if it names none. Empty where there is no default.
std::string defaultStorageClass(const Snapshot& snapshot, Gaps& gaps);

}  // namespace allot
