#include "aggregator/cluster/files/mistakes/known_kinds.h"

#include <strings.h>

#include <algorithm>

#include "aggregator/cluster/kinds/kinds.h"
#include "core/model/kinds/workload.h"
#include "shared/base/error.h"
#include "shared/base/spelling.h"

namespace allot {
namespace {

/// Where else a kind is served, or once was.
constexpr ApiResource kOtherHomes[] = {{"Deployment", "extensions/v1beta1"},
                                       {"DaemonSet", "extensions/v1beta1"},
                                       {"ReplicaSet", "extensions/v1beta1"},
                                       {"Event", "events.k8s.io/v1"},
                                       {"Job", "batch.volcano.sh/v1alpha1"}};

/// Each kind's usual home comes first.
std::vector<ApiResource> collectReadableResources() {
  std::vector<ApiResource> all{kPodResource, kNodeResource};
  for (const KindDefinition& definition : kindDefinitions()) all.push_back(definition.resource);
  all.insert(all.end(), std::begin(kVendorKinds), std::end(kVendorKinds));
  all.insert(all.end(), std::begin(kOtherHomes), std::end(kOtherHomes));
  return all;
}

const std::vector<ApiResource>& readableResources() {
  static const std::vector<ApiResource> kAll = collectReadableResources();
  return kAll;
}

bool equalsIgnoringCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

bool differByOneLetter(std::string_view a, std::string_view b) {
  return std::max(a.size(), b.size()) - std::min(a.size(), b.size()) <= 1 && editDistance(a, b) <= 1;
}

/// The group of a custom resource must have a dot, so one without can hold no other vendor's kind.
bool isKubernetesOwn(std::string_view group) { return !contains(group, "."); }

bool makesPods(std::string_view kind) { return kind == "Pod" || std::ranges::count(Workload::kKinds, kind) > 0; }

bool isWorkloadVersion(std::string_view apiVersion) {
  return apiVersion == "v1" || apiVersion == "apps/v1" || apiVersion == "batch/v1" ||
         isRetiredWorkloadVersion(apiVersion);
}

bool isServedAs(const ApiResource& resource, std::string_view apiVersion) {
  if (apiVersion.empty()) return true;
  const std::string_view group = apiGroupOf(apiVersion);
  if (!isKubernetesOwn(group)) return equalsIgnoringCase(group, resource.group());
  // A quota or a budget whose `apiVersion` was guessed still says what it means. A workload would not be created.
  return !makesPods(resource.kind) || (group == resource.group() && isWorkloadVersion(apiVersion));
}

}  // namespace

std::string_view knownKindOf(std::string_view kind, std::string_view apiVersion) {
  for (const ApiResource& resource : readableResources()) {
    if (equalsIgnoringCase(resource.kind, kind) && isServedAs(resource, apiVersion)) return resource.kind;
  }
  return {};
}

bool isRetiredWorkloadVersion(std::string_view apiVersion) {
  constexpr std::string_view kRetired[] = {"apps/v1beta1", "apps/v1beta2", "batch/v1beta1", "batch/v2alpha1",
                                           "extensions/v1beta1"};
  return std::ranges::count(kRetired, apiVersion) > 0;
}

std::string likelyMeantType(std::string_view kind, std::string_view apiVersion) {
  const std::string_view group = apiGroupOf(apiVersion);
  for (const ApiResource& resource : readableResources()) {
    if (equalsIgnoringCase(resource.kind, kind)) {
      if (isKubernetesOwn(group) || differByOneLetter(group, resource.group()))
        return fmt::format("apiVersion: {}", resource.apiVersion);
    } else if (group == resource.group() && differByOneLetter(kind, resource.kind)) {
      return fmt::format("kind: {}", resource.kind);
    }
  }
  return "";
}

}  // namespace allot
