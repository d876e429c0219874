#include "core/admission/quota_key.h"

#include <algorithm>

#include "shared/model/extended.h"

namespace allot {
namespace {

bool reachesOtherNamespaces(const PodAffinityTerm& term) { return !term.namespaces.empty() || term.namespaceSelector; }

bool hasCrossNamespaceAffinity(const Constraints& constraints) {
  return std::ranges::any_of(constraints.affinity, reachesOtherNamespaces) ||
         std::ranges::any_of(constraints.antiAffinity, reachesOtherNamespaces) ||
         std::ranges::any_of(constraints.preferredPods, reachesOtherNamespaces, &WeightedPodAffinityTerm::term);
}

bool matchesPriorityClass(const Requirement& scope, const std::string& name) {
  const bool isListed = !name.empty() && std::ranges::count(scope.values, name) > 0;
  switch (scope.op) {
    case Requirement::Operator::In:
      return isListed;
    case Requirement::Operator::NotIn:
      return !isListed;
    case Requirement::Operator::DoesNotExist:
      return name.empty();
    default:
      return !name.empty();
  }
}

bool matchesScope(const Requirement& scope, const Pod& pod) {
  // "Terminating" is about `activeDeadlineSeconds`, and has nothing to do with a pod that is being deleted.
  if (scope.key == "Terminating") return pod.scheduling.hasDeadline;
  if (scope.key == "NotTerminating") return !pod.scheduling.hasDeadline;
  if (scope.key == "BestEffort") return pod.effective->qos == Qos::BestEffort;
  if (scope.key == "NotBestEffort") return pod.effective->qos != Qos::BestEffort;
  if (scope.key == "PriorityClass") return matchesPriorityClass(scope, pod.scheduling.priorityClass);
  return scope.key == "CrossNamespacePodAffinity" && hasCrossNamespaceAffinity(*pod.constraints);
}

bool isComputeResource(std::string_view name) { return name == kCpu || name == kMemory || name == "ephemeral-storage"; }

/// Removes `prefix` from `text` if it is there.
bool consumePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

QuotaKey::QuotaKey(std::string_view text) : name(text) {
  constexpr std::string_view kOfStorageClass = ".storageclass.storage.k8s.io/";
  if (const size_t at = text.find(kOfStorageClass); at != std::string_view::npos) {
    storageClass = text.substr(0, at);
    text.remove_prefix(at + kOfStorageClass.size());
  }
  if (text == "pods") {
    counts = Counts::Pods;
  } else if (text == "count/pods") {
    counts = Counts::PodObjects;
  } else if (text == "persistentvolumeclaims" || text == "count/persistentvolumeclaims") {
    counts = Counts::Claims;
  } else if (text == "requests.storage") {
    counts = Counts::Storage;
    resource = "storage";
  } else if (consumePrefix(text, "limits.")) {
    // The API server ignores a quota on the limits of an extended resource.
    if (isComputeResource(text)) counts = Counts::Limits;
    resource = text;
  } else {
    const bool saysRequests = consumePrefix(text, "requests.");
    if (isComputeResource(text) || text.starts_with("hugepages-") || (saysRequests && isExtendedResource(text))) {
      counts = Counts::Requests;
      resource = text;
    }
  }
}

Amount QuotaKey::amountOf(const Pod& pod) const {
  if (counts == Counts::PodObjects) return Amount(1);
  if (pod.finished()) return {};
  if (counts == Counts::Pods) return Amount(1);
  if (counts == Counts::Requests) return amountIn(pod.effective->requests, resource);
  return counts == Counts::Limits ? amountIn(pod.effective->limits, resource) : Amount();
}

Amount QuotaKey::amountOf(const StorageRequest& claim) const {
  if (!isOfClaims() || (!storageClass.empty() && storageClass != claim.storageClass)) return {};
  return counts == Counts::Claims ? Amount(1) : claim.storage;
}

std::vector<std::string> QuotaKey::containersWithoutValue(const Pod& pod) const {
  std::vector<std::string> names;
  if ((resource != kCpu && resource != kMemory) || pod.effective->hasPodResources) return names;
  for (const Container& container : pod.effective->containers) {
    const Amounts& stated = counts == Counts::Limits ? container.limits : container.requests;
    if (!stated.contains(resource)) names.push_back(container.name);
  }
  std::ranges::sort(names);
  return names;
}

bool isInScope(const ResourceQuota& quota, const Pod& pod) {
  return std::ranges::all_of(quota.scopes, [&](const Requirement& scope) { return matchesScope(scope, pod); });
}

bool hasScope(const ResourceQuota& quota, std::string_view scope) {
  return std::ranges::count(quota.scopes, scope, &Requirement::key) > 0;
}

}  // namespace allot
