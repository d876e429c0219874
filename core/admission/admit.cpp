#include "core/admission/admit.h"

#include <fmt/core.h>

#include "core/model/kinds/builtin.h"
#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// Where two LimitRanges have a default for one resource, the first by name counts.
Requirements defaultsOf(const Objects<LimitRange>& ranges) {
  Requirements defaults;
  for (const LimitRange& range : ranges) {
    defaults.requests.insert(range.defaults.requests.begin(), range.defaults.requests.end());
    defaults.limits.insert(range.defaults.limits.begin(), range.defaults.limits.end());
  }
  return defaults;
}

void applyRuntimeClass(const RuntimeClass& runtime, UnadmittedPod& unadmitted) {
  if (unadmitted.resources.overhead.empty()) unadmitted.resources.overhead = runtime.overhead;
  Constraints constraints = *unadmitted.pod.constraints;
  constraints.nodeSelector.insert(runtime.nodeSelector.begin(), runtime.nodeSelector.end());
  constraints.tolerations.insert(constraints.tolerations.end(), runtime.tolerations.begin(), runtime.tolerations.end());
  unadmitted.pod.constraints = std::make_shared<const Constraints>(std::move(constraints));
}

/// The rule that a container's request breaks. Empty where it breaks none. `limit` is null where there is none.
std::string_view brokenRule(std::string_view resource, Quantity request, const Quantity* limit) {
  const bool extended = isExtendedResource(resource);
  if (extended && !request.isWhole()) return "it must be a whole number";
  const bool mayOvercommit = !extended && !resource.starts_with("hugepages-");
  if (!mayOvercommit && limit == nullptr) return "it needs a limit";
  if (!mayOvercommit && *limit != request) return "its request must equal its limit";
  if (limit != nullptr && *limit < request) return "a request can't be above its limit";
  return {};
}

void validate(const PodResourceSpec& spec, Notices& objections) {
  for (const auto& container : spec.containers) {
    for (const auto& [resource, request] : container.resources.requests) {
      const std::string_view rule = brokenRule(resource, request, lookup(container.resources.limits, resource));
      if (rule.empty()) continue;
      objections.push_back(
          {notice::kWouldBeRefused, std::nullopt,
           fmt::format("the cluster would refuse it: container {}, {}: {}", container.name, resource, rule)});
    }
  }
}

}  // namespace

Pod admit(UnadmittedPod unadmitted, const Snapshot& snapshot, Gaps& gaps, Notices& objections) {
  const bool admittedBefore = unadmitted.pod.effective != nullptr;
  if (admittedBefore) return std::move(unadmitted.pod);

  const auto ranges = snapshot.all<LimitRange>().notingGap(gaps).inNamespace(unadmitted.pod.ns);
  applyDefaults(unadmitted.resources, defaultsOf(ranges));
  if (!unadmitted.runtimeClass.empty()) {
    const RuntimeClass* runtime = snapshot.all<RuntimeClass>().notingGap(gaps).find("", unadmitted.runtimeClass);
    if (runtime != nullptr) applyRuntimeClass(*runtime, unadmitted);
  }
  validate(unadmitted.resources, objections);
  unadmitted.pod.effective = std::make_shared<const EffectiveRequests>(effectiveRequestsOf(unadmitted.resources));
  return std::move(unadmitted.pod);
}

}  // namespace allot
