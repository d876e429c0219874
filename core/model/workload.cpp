#include "core/model/workload.h"

#include "shared/base/error.h"

namespace allot {
namespace {

void addObjections(const PodResourceSpec& ask, std::vector<std::string>& found) {
  for (const auto& container : ask.containers) {
    for (const auto& [name, request] : container.resources.requests) {
      const Quantity* limit = lookup(container.resources.limits, name);
      const bool extended = isExtendedResource(name), fixed = extended || name.starts_with("hugepages-");
      std::string_view rule;
      if (limit != nullptr && *limit < request) rule = "a request can't be above its limit";
      if (fixed && limit == nullptr) rule = "it needs a limit";
      if (fixed && limit != nullptr && *limit != request) rule = "its request must equal its limit";
      if (extended && !request.isWhole()) rule = "it must be a whole number";
      if (!rule.empty())
        found.push_back(fmt::format("the cluster would refuse it: container {}, {}: {}", container.name, name, rule));
    }
  }
}

}  // namespace

Pod admit(UnadmittedPod draft, const Rules& rules, std::vector<std::string>& objections) {
  if (draft.pod.effective) return std::move(draft.pod);
  const Requirements* defaults = lookup(rules.defaults, draft.pod.ns);
  applyDefaults(draft.ask, defaults == nullptr ? Requirements{} : *defaults);
  if (const RuntimeClass* runtime = lookup(rules.runtimes, draft.runtimeClass)) {
    if (draft.ask.overhead.empty()) draft.ask.overhead = runtime->overhead;
    Constraints constraints = *draft.pod.constraints;
    constraints.nodeSelector.insert(runtime->nodeSelector.begin(), runtime->nodeSelector.end());
    constraints.tolerations.insert(constraints.tolerations.end(), runtime->tolerations.begin(),
                                   runtime->tolerations.end());
    draft.pod.constraints = std::make_shared<const Constraints>(std::move(constraints));
  }
  addObjections(draft.ask, objections);
  draft.pod.effective = std::make_shared<const EffectiveRequests>(effectiveRequestsOf(draft.ask));
  return std::move(draft.pod);
}

ConstraintsPtr withDaemonTolerations(const Constraints& constraints) {
  Constraints all = constraints;
  for (const std::string key : {"not-ready", "unreachable"})
    all.tolerations.push_back({"node.kubernetes.io/" + key, "Exists", "", "NoExecute"});
  for (const std::string key : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    all.tolerations.push_back({"node.kubernetes.io/" + key, "Exists", "", "NoSchedule"});
  }
  return std::make_shared<const Constraints>(std::move(all));
}

bool runsDaemon(const Constraints& constraints, const Node& node) {
  return selectsNode(constraints, node.name, node.labels) && toleratesAll(constraints.tolerations, node.taints);
}

}  // namespace allot
