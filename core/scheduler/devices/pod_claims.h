#pragma once

#include "core/model/kinds/devices.h"
#include "core/model/reason.h"
#include "core/model/snapshot.h"

namespace allot {

/// A claim that a pod uses.
struct UsedClaim {
  std::string key;                        ///< Equal for pods that share it.
  const ResourceClaim* object = nullptr;  ///< Null where it would be made from a template.
  const Object* source = nullptr;         ///< The claim or the template.
  const DeviceClaim* spec = nullptr;
};

struct PodResourceClaims {
  std::vector<UsedClaim> claims;
  std::optional<Reason> missing;  ///< About the first that is missing or being deleted.
};

/// `pod.devices` is not null. A planned pod gets a new claim from each template, even if it copies a pod that has one.
PodResourceClaims resourceClaimsOf(const Snapshot& snapshot, const Pod& pod, Gaps& gaps);

}  // namespace allot
