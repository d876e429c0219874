#include "aggregator/api/rights.h"

namespace allot::api::rights {

using Scope = Right::Scope;

Right toList(std::string_view resource, Scope scope) { return {"list", kAllotGroup, resource, scope}; }

Right toDelete(std::string_view resource, Scope scope) { return {"delete", kAllotGroup, resource, scope}; }

Rights toPut(std::string_view resource, Scope scope) {
  // RBAC can't hold `create` to one name.
  return {{"create", kAllotGroup, resource, Scope::Namespace}, {"patch", kAllotGroup, resource, scope}};
}

Rights toSeeCluster() { return {{"list", "", "nodes"}, {"list", "", "pods"}}; }

Rights toSeeSchedules(Scope scope) {
  return {toList(kSchedules, scope),
          {"list", "apps", "deployments", scope},
          {"list", "apps", "statefulsets", scope},
          {"list", "autoscaling", "horizontalpodautoscalers", scope}};
}

Rights toSimulate() {
  Rights rights = toSeeSchedules(Scope::Cluster);
  rights.push_back(toList(kPolicies, Scope::Cluster));
  rights.push_back(toList(kDomains, Scope::Cluster));
  rights.push_back(toList(kExtendedResources, Scope::Cluster));
  rights.push_back({"list", "", "resourcequotas"});
  rights.push_back({"list", "policy", "poddisruptionbudgets"});
  return rights;
}

Rights toRegisterResources() { return toPut(kExtendedResources, Scope::Cluster); }

Rights toReport() { return {{"create", kAllotGroup, "reports"}}; }

}  // namespace allot::api::rights
