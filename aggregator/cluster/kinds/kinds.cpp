#include "aggregator/cluster/kinds/kinds.h"

#include <algorithm>

#include "aggregator/cluster/decode/acceptance.h"
#include "aggregator/cluster/decode/builtin.h"
#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/decode/price_list.h"
#include "aggregator/cluster/decode/registration.h"
#include "aggregator/cluster/decode/schedule.h"
#include "aggregator/cluster/decode/sizing.h"
#include "aggregator/cluster/kinds/groups.h"
#include "shared/base/error.h"

namespace allot {
namespace {

std::vector<KindDefinition> ownKinds() {
  using namespace stored;
  const Fields whole{"apiVersion", metadata(), "spec", "status"};
  return {
      {.resource = kRegistrations,
       .decode = fromSpec<readRegistrationSpec>,
       .stored = {"apiVersion", metadata(), "spec"},
       .namespaced = false,
       .own = true,
       .optionalCrd = true},
      {.resource = kPolicies, .decode = fromSpec<readPolicySpec>, .stored = whole, .own = true},
      {.resource = kDomains, .decode = fromSpec<readDomainSpec>, .stored = whole, .namespaced = false, .own = true},
      {.resource = kSchedules,
       .decode = fromObject<readSchedule>,
       .stored = {"apiVersion", metadata({managedFields({})}), "spec", "status"},
       .own = true},
      {.resource = kSizingPolicies,
       .decode = fromObject<readSizingPolicy>,
       .stored = {"apiVersion", metadata(), "spec"},
       .own = true},
      {.resource = kAcceptances,
       .decode = fromSpec<readFindingAcceptanceSpec>,
       .stored = {"apiVersion", metadata(), "spec"},
       .namespaced = false,
       .own = true},
      {.resource = kPriceLists,
       .decode = fromSpec<readPriceListSpec>,
       .stored = {"apiVersion", metadata(), "spec"},
       .namespaced = false,
       .own = true},
  };
}

std::vector<KindDefinition> smallKinds() {
  using namespace stored;
  return {
      {.resource = kHpas,
       .decode = ignoringStatus<fromObject<readHpa>>,
       .stored = {"apiVersion", metadata({managedFields({partOf("f:minReplicas", {})})}),
                  partOf("spec", {"scaleTargetRef", "minReplicas", "maxReplicas",
                                  partOf("metrics", {"type", "resource", "containerResource"})})}},
      {.resource = {Vpa::kKind, "autoscaling.k8s.io/v1", "verticalpodautoscalers"},
       .decode = ignoringStatus<fromObject<readVpa>>,
       .stored = {"apiVersion", metadata(), partOf("spec", {"targetRef", partOf("updatePolicy", {"updateMode"})})}},
      {.resource = {DisruptionBudget::kKind, "policy/v1", "poddisruptionbudgets"},
       .decode = fromObject<readBudget>,
       .stored = {"apiVersion", metadata(),
                  partOf("spec", {"selector", "minAvailable", "maxUnavailable", "unhealthyPodEvictionPolicy"}),
                  partOf("status", {"observedGeneration", "expectedPods", "disruptionsAllowed", "currentHealthy",
                                    "desiredHealthy"})}},
      {.resource = {Namespace::kKind, "v1", "namespaces"},
       .decode = fromObject<readNamespace>,
       .stored = {"apiVersion", metadata({"labels", "deletionTimestamp", annotations()})},
       .namespaced = false},
      {.resource = kEventResource,
       .decode = fromObject<readEvent>,
       .stored = {"apiVersion", metadata(), partOf("involvedObject", {"kind", "name"}),
                  partOf("regarding", {"kind", "name"}), partOf("source", {"component"}), "reportingComponent",
                  "reason", "message", "note", "lastTimestamp", "eventTime"},
       .watched = false},
  };
}

std::vector<KindDefinition> allKinds() {
  std::vector<KindDefinition> all;
  for (const auto group :
       {ownKinds, smallKinds, workloadKinds, admissionKinds, storageKinds, deviceKinds, schedulerKinds}) {
    for (KindDefinition& definition : group()) all.push_back(std::move(definition));
  }
  return all;
}

Meta readMeta(const json::Value& object, const KindDefinition& definition, std::string_view defaultNamespace) {
  const json::Value metadata = object["metadata"];
  Meta meta{.kind = std::string(definition.resource.kind),
            .ns = metadata["namespace"].string(),
            .name = definition.named ? metadata["name"].required().string() : "",
            .uid = metadata["uid"].string(),
            .apiVersion = object["apiVersion"].string(),
            .created = metadata["creationTimestamp"].time().value_or(Time::max())};
  if (meta.ns.empty()) meta.ns = defaultNamespace;
  if (!definition.namespaced) meta.ns.clear();
  return meta;
}

std::shared_ptr<Object> readOwnObject(const json::Value& object, const KindDefinition& definition, Meta meta) {
  try {
    if (definition.resource.kind == kRegistrations.kind) {
      // Of two registrations the older wins, and one from a manifest has always counted as the oldest.
      if (meta.created == Time::max()) meta.created = Time();
      object["spec"].required();
    } else {
      meta.spec = object["spec"].dump();
      meta.status = object["status"].dump();
      refuseUnknown(object, "apiVersion kind metadata spec status");
    }
    return definition.decode(object, meta);
  } catch (const Error& error) {
    return std::make_shared<Object>(Object{std::move(meta), error.what()});
  }
}

}  // namespace

std::span<const KindDefinition> kindDefinitions() {
  static const std::vector<KindDefinition> kAll = allKinds();
  return kAll;
}

const KindDefinition* findKind(std::string_view kind) {
  const std::span<const KindDefinition> all = kindDefinitions();
  const auto found = std::ranges::find(all, kind, [](const KindDefinition& it) { return it.resource.kind; });
  return found == all.end() ? nullptr : &*found;
}

const ApiResource& resourceOf(const Meta& meta) {
  const auto* vendors = std::ranges::find(kVendorKinds, meta.apiVersion, &ApiResource::apiVersion);
  return vendors != std::end(kVendorKinds) ? *vendors : findKind(meta.kind)->resource;
}

std::string pathOf(const Meta& meta) { return resourceOf(meta).path(meta.ns, meta.name); }

std::shared_ptr<Object> readObject(const json::Value& object, std::string_view kind,
                                   std::string_view defaultNamespace) {
  const KindDefinition* definition = findKind(kind);
  if (definition == nullptr) fail(Fault::Internal, "{} is no kind that Allot reads", quote(kind));
  Meta meta = readMeta(object, *definition, defaultNamespace);
  if (definition->own) return readOwnObject(object, *definition, std::move(meta));
  return definition->decode(object, std::move(meta));
}

}  // namespace allot
