#include "aggregator/cluster/decode/admission.h"
#include "aggregator/cluster/kinds/groups.h"

namespace allot {
namespace {

std::shared_ptr<Object> fromServiceAccount(const json::Value& /*object*/, Meta meta) {
  meta.fingerprint = meta.uid;  // No update changes its name.
  return withMeta(ServiceAccount(), std::move(meta));
}

}  // namespace

std::vector<KindDefinition> admissionKinds() {
  using namespace stored;
  return {
      // A quota's status changes with each pod that comes or goes, so history leaves it out.
      {.resource = {ResourceQuota::kKind, "v1", "resourcequotas"},
       .decode = fromObject<readQuota>,
       .stored = {"apiVersion", metadata(), partOf("spec", {"hard", "scopes", "scopeSelector"})}},
      {.resource = {LimitRange::kKind, "v1", "limitranges"},
       .decode = fromSpec<readLimitRange>,
       .stored = {"apiVersion", metadata(), partOf("spec", {"limits"})}},
      {.resource = {RuntimeClass::kKind, "node.k8s.io/v1", "runtimeclasses"},
       .decode = fromObject<readRuntimeClass>,
       .stored = {"apiVersion", metadata(), "overhead", "scheduling"},
       .namespaced = false},
      {.resource = {PriorityClass::kKind, "scheduling.k8s.io/v1", "priorityclasses"},
       .decode = fromObject<readPriorityClass>,
       .stored = {"apiVersion", metadata(), "value", "globalDefault", "preemptionPolicy"},
       .namespaced = false},
      {.resource = {ServiceAccount::kKind, "v1", "serviceaccounts"},
       .decode = fromServiceAccount,
       .stored = {"apiVersion", metadata()}},
  };
}

}  // namespace allot
