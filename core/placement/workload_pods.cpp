#include "core/placement/workload_pods.h"

#include <algorithm>

#include "core/placement/scale_in.h"
#include "shared/base/cancellation.h"

namespace allot {

const WorkloadPods::PodsByValue& WorkloadPods::podsWithLabel(const std::string& ns, const std::string& key) {
  const auto [entry, isNew] = byLabel_.try_emplace({ns, key});
  if (!isNew) return entry->second;
  for (const PodPtr& pod : snapshot_.podsIn(ns)) {
    const std::string* value = lookup(pod->labels, key);
    if (value != nullptr && pod->active()) entry->second[*value].push_back(pod.get());
  }
  return entry->second;
}

std::vector<const Pod*> WorkloadPods::of(const Workload& workload) {
  throwIfCancelled();
  const std::vector<const Pod*>* fewest = nullptr;
  for (const Requirement& requirement : workload.selector) {
    if (requirement.op != Requirement::Operator::In || requirement.values.size() != 1) continue;
    const auto* pods = lookup(podsWithLabel(workload.meta.ns, requirement.key), requirement.values.front());
    if (pods == nullptr) return {};
    if (fewest == nullptr || pods->size() < fewest->size()) fewest = pods;
  }
  if (fewest == nullptr) return existingPods(snapshot_, workload);
  std::vector<const Pod*> pods;
  std::ranges::copy_if(*fewest, std::back_inserter(pods), [&](const Pod* pod) { return belongsTo(*pod, workload); });
  return pods;
}

}  // namespace allot
