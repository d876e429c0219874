#pragma once

#include "core/model/rules.h"
#include "shared/json/value.h"

namespace allot {

/// A kind of rule, and where a cluster lists it.
struct RuleKind {
  std::string_view kind, apiVersion, plural;

  /// Of all objects, of those in `ns`, or of one.
  std::string path(std::string_view ns = {}, std::string_view name = {}) const;
};

constexpr RuleKind kPolicies{"ResourcePolicy", "allot.dev/v1alpha1", "resourcepolicies"};
constexpr RuleKind kDomains{"SchedulerDomain", "allot.dev/v1alpha1", "schedulerdomains"};
constexpr RuleKind kSchedules{"CronHorizontalPodAutoscaler", "allot.dev/v1alpha1", "cronhorizontalpodautoscalers"};
constexpr RuleKind kRegistrations{"ExtendedResource", "allot.dev/v1alpha1", "extendedresources"};
constexpr RuleKind kHpas{kHpaKind, "autoscaling/v2", "horizontalpodautoscalers"};
constexpr RuleKind kRuleKinds[] = {kPolicies,
                                   kDomains,
                                   kSchedules,
                                   kHpas,
                                   {"Deployment", "apps/v1", "deployments"},
                                   {"StatefulSet", "apps/v1", "statefulsets"},
                                   {"ResourceQuota", "v1", "resourcequotas"},
                                   {"PodDisruptionBudget", "policy/v1", "poddisruptionbudgets"},
                                   {"Namespace", "v1", "namespaces"},
                                   {"LimitRange", "v1", "limitranges"},
                                   {"RuntimeClass", "node.k8s.io/v1", "runtimeclasses"}};

/// Other controllers' kinds of the same shape as ours.
constexpr RuleKind kVendorPolicies{kPolicies.kind, "scheduling.vke.volcengine.com/v1beta1", kPolicies.plural};
constexpr RuleKind kVendorKinds[] = {kVendorPolicies,
                                     {kSchedules.kind, "autoscaling.kce.ksyun.com/v1beta1", kSchedules.plural},
                                     {kSchedules.kind, "autoscaling.alibabacloud.com/v1beta1", kSchedules.plural}};

/// Of a policy, domain or schedule in a cluster, whoever's group it is in.
const RuleKind& kindOf(const Meta& meta);
std::string pathOf(const Meta& meta);

/// `kind` is one of those above, or Event. One of our own with a bad spec is Invalid; other failures throw.
Rule readRule(const json::Value& object, std::string_view kind, std::string_view defaultNamespace = "default");

}  // namespace allot
