#include "aggregator/cluster/decode/kinds.h"

#include <algorithm>

#include "aggregator/cluster/decode/builtin.h"
#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/decode/registration.h"
#include "aggregator/cluster/decode/schedule.h"
#include "aggregator/cluster/decode/workload.h"
#include "shared/base/error.h"

namespace allot {
namespace {

template <class Kind>
std::shared_ptr<Object> withMeta(Kind object, Meta&& meta) {
  object.meta = std::move(meta);
  return std::make_shared<Kind>(std::move(object));
}

/// For a decoder that takes the whole object.
template <auto read>
std::shared_ptr<Object> fromObject(const json::Value& object, Meta meta) {
  return withMeta(read(object), std::move(meta));
}

/// For a decoder that takes the spec.
template <auto read>
std::shared_ptr<Object> fromSpec(const json::Value& object, Meta meta) {
  return withMeta(read(object["spec"]), std::move(meta));
}

/// For a kind whose status changes all the time, and of which Allot reads only the spec.
template <auto decode>
std::shared_ptr<Object> ignoringStatus(const json::Value& object, Meta meta) {
  meta.fingerprint = object["spec"].dump();
  return decode(object, std::move(meta));
}

std::shared_ptr<Object> fromWorkload(const json::Value& object, Meta meta) {
  // The generation goes up with each change to the spec, and is quicker to compare than a whole pod template.
  meta.fingerprint = meta.uid + object["metadata"]["generation"].scalar();
  Workload workload = readWorkload(object, meta.kind, meta.ns);
  return withMeta(std::move(workload), std::move(meta));
}

constexpr KindDefinition kKinds[] = {
    {.resource = kRegistrations,
     .decode = fromSpec<readRegistrationSpec>,
     .namespaced = false,
     .own = true,
     .optionalCrd = true},
    {.resource = kPolicies, .decode = fromSpec<readPolicySpec>, .own = true},
    {.resource = kDomains, .decode = fromSpec<readDomainSpec>, .namespaced = false, .own = true},
    {.resource = kSchedules, .decode = fromObject<readSchedule>, .own = true},
    {.resource = kHpas, .decode = ignoringStatus<fromObject<readHpa>>},
    {.resource = {"Deployment", "apps/v1", "deployments"}, .decode = fromWorkload},
    {.resource = {"StatefulSet", "apps/v1", "statefulsets"}, .decode = fromWorkload},
    {.resource = {ResourceQuota::kKind, "v1", "resourcequotas"}, .decode = ignoringStatus<fromSpec<readQuota>>},
    {.resource = {DisruptionBudget::kKind, "policy/v1", "poddisruptionbudgets"}, .decode = fromObject<readBudget>},
    {.resource = {Namespace::kKind, "v1", "namespaces"}, .decode = fromObject<readNamespace>, .namespaced = false},
    {.resource = {LimitRange::kKind, "v1", "limitranges"}, .decode = fromSpec<readLimitRange>},
    {.resource = {RuntimeClass::kKind, "node.k8s.io/v1", "runtimeclasses"},
     .decode = fromObject<readRuntimeClass>,
     .namespaced = false},
    {.resource = kEventResource, .decode = fromObject<readEvent>, .watched = false},
};

Meta readMeta(const json::Value& object, const KindDefinition& definition, std::string_view defaultNamespace) {
  const json::Value metadata = object["metadata"];
  Meta meta{.kind = std::string(definition.resource.kind),
            .ns = metadata["namespace"].string(),
            .name = metadata["name"].required().string(),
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

std::span<const KindDefinition> kindDefinitions() { return kKinds; }

const KindDefinition* findKind(std::string_view kind) {
  const auto* found = std::ranges::find(kKinds, kind, [](const KindDefinition& it) { return it.resource.kind; });
  return found == std::end(kKinds) ? nullptr : found;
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
