#include "core/model/kinds/policy.h"

#include <algorithm>
#include <tuple>

namespace allot {

bool Policy::isOlderThan(const Policy& other) const {
  return std::tie(meta.created, meta.name) < std::tie(other.meta.created, other.meta.name);
}

std::vector<const Policy*> oldestFirst(const Index<Policy>& policies) {
  std::vector<const Policy*> sorted;
  for (const Policy& policy : policies) sorted.push_back(&policy);
  std::ranges::stable_sort(sorted, {}, [](const Policy* policy) { return policy->meta.created; });
  return sorted;
}

const Policy* policyFor(const Index<Policy>& policies, const Pod& pod) {
  if (policies.empty() || pod.isDaemonOrStatic()) return nullptr;
  const Policy* oldest = nullptr;
  for (const Policy& policy : policies.inNamespace(pod.ns)) {
    if (policy.selects(pod) && (oldest == nullptr || policy.isOlderThan(*oldest))) oldest = &policy;
  }
  return oldest;
}

}  // namespace allot
