#pragma once

#include <array>

#include "aggregator/snapshot/rules.h"
#include "shared/json/value.h"

namespace allot {

/// A kind of rule, and where a cluster lists it.
struct RuleKind {
  std::string_view kind, apiVersion, plural;

  /// Of all objects, of those in `ns`, or of one.
  std::string path(std::string_view ns = {}, std::string_view name = {}) const;
};

constexpr RuleKind kPolicies{"ResourcePolicy", "allot.dev/v1alpha1", "resourcepolicies"};
constexpr RuleKind kVendorPolicies{"ResourcePolicy", "scheduling.vke.volcengine.com/v1beta1", "resourcepolicies"};
constexpr RuleKind kDomains{"SchedulerDomain", "allot.dev/v1alpha1", "schedulerdomains"};
constexpr RuleKind kRegistrations{"ExtendedResource", "allot.dev/v1alpha1", "extendedresources"};
constexpr std::array<RuleKind, 6> kRuleKinds{{kPolicies,
                                              kDomains,
                                              {"PodDisruptionBudget", "policy/v1", "poddisruptionbudgets"},
                                              {"Namespace", "v1", "namespaces"},
                                              {"LimitRange", "v1", "limitranges"},
                                              {"RuntimeClass", "node.k8s.io/v1", "runtimeclasses"}}};

/// `kind` is one of those above, or Event. A policy or domain with a bad spec is Invalid; other failures throw.
Rule readRule(const json::Value& object, std::string_view kind, std::string_view defaultNamespace = "default");

}  // namespace allot
