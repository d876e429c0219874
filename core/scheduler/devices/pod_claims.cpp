#include "core/scheduler/devices/pod_claims.h"

#include <fmt/core.h>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

void addMissing(PodResourceClaims& result, const std::string& name, std::string text) {
  if (!result.missing) result.missing = Reason(reason::kResourceClaimMissing, name, std::move(text));
}

void addExisting(const ResourceClaim& claim, PodResourceClaims& result) {
  const std::string& name = claim.meta.name;
  if (claim.terminating) addMissing(result, name, fmt::format("resourceclaim \"{}\" is being deleted", name));
  if (std::ranges::count(result.claims, &claim, &UsedClaim::object) > 0) return;
  result.claims.push_back({claim.meta.qualifiedName(), &claim, &claim, &claim.spec});
}

void addNamed(const Snapshot& snapshot, const Pod& pod, const std::string& name, PodResourceClaims& result,
              Gaps& gaps) {
  const Referred<ResourceClaim> claim = snapshot.all<ResourceClaim>().referredTo(pod.ns, name, gaps);
  if (claim.object != nullptr) addExisting(*claim.object, result);
  if (claim.missing) addMissing(result, name, fmt::format("could not find ResourceClaim \"{}/{}\"", pod.ns, name));
}

void addFromTemplate(const Snapshot& snapshot, const Pod& pod, const PodDevices::Entry& entry,
                     PodResourceClaims& result, Gaps& gaps) {
  if (!pod.planned && entry.generatedClaim) {
    if (entry.generatedClaim->empty()) return;
    const Referred<ResourceClaim> claim = snapshot.all<ResourceClaim>().referredTo(pod.ns, *entry.generatedClaim, gaps);
    if (claim.object != nullptr) addExisting(*claim.object, result);
    // The controller makes a claim again if it has gone.
    if (claim.object != nullptr || !snapshot.all<ResourceClaim>().health().complete()) return;
  }
  const std::string& name = entry.templateName;
  const Referred<ResourceClaimTemplate> found = snapshot.all<ResourceClaimTemplate>().referredTo(pod.ns, name, gaps);
  if (found.object != nullptr) {
    result.claims.push_back({pod.key() + "/" + entry.name, nullptr, found.object, &found.object->spec});
  }
  if (found.missing)
    addMissing(result, name, fmt::format("resourceclaimtemplate.resource.k8s.io \"{}\" not found", name));
}

}  // namespace

PodResourceClaims resourceClaimsOf(const Snapshot& snapshot, const Pod& pod, Gaps& gaps) {
  PodResourceClaims result;
  // Such a cluster either serves an older version, or drops a pod's claims altogether.
  if (snapshot.all<ResourceClaim>().health().state == Health::State::NotServed) {
    gaps.note({notice::kNotModelled, ObjectRef{std::string(ResourceClaim::kKind)},
               "a pod has resource claims, but the cluster doesn't serve resource.k8s.io/v1"});
    return result;
  }
  for (const PodDevices::Entry& entry : pod.devices->entries) {
    if (entry.claimName.empty()) {
      addFromTemplate(snapshot, pod, entry, result, gaps);
    } else {
      addNamed(snapshot, pod, entry.claimName, result, gaps);
    }
  }
  return result;
}

}  // namespace allot
