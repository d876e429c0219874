#include "core/findings/finding.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// What one container of a workload lacks, over all of its pods.
struct Gap {
  Subject subject;
  std::set<std::string> resources;
  int64_t pods = 0;
};

void note(ByName<Gap>& gaps, const Pod& pod, const Container& container, const std::vector<std::string_view>& missing) {
  if (missing.empty()) return;
  Subject subject{pod.owner.kind + "/" + pod.ns + "/" + pod.owner.name, "", pod.ns, container.name};
  Gap& gap = gaps[keyOf("", subject)];
  gap.subject = std::move(subject);
  for (const auto resource : missing) gap.resources.emplace(resource);
  ++gap.pods;
}

Finding describe(const Gap& gap, std::string_view what) {
  const std::vector<std::string> resources(gap.resources.begin(), gap.resources.end());
  return {.type = fmt::format("missing-{}s", what),
          .severity = Severity::Warning,
          .subject = gap.subject,
          .message = fmt::format("Container {} has no {} {} ({})", gap.subject.container, join(resources, " or "), what,
                                 counted(gap.pods, "pod")),
          .evidence = {{"resources", resources}, {"pods", Amount(gap.pods)}}};
}

}  // namespace

void checkSpecs(const CheckInput& input, std::vector<Finding>& findings) {
  ByName<Gap> noLimit, noRequest;
  for (const PodPtr& pod : input.snapshot.pods()) {
    if (pod->finished()) continue;
    const EffectiveRequests& demand = *pod->effective;
    for (const Container& container : demand.containers) {
      if (container.role == Role::Init) continue;
      std::vector<std::string_view> limits, requests;
      for (const auto resource : {kCpu, kMemory}) {
        if (isUnbounded(demand, container, resource)) limits.push_back(resource);
        if (amountIn(demand.hasPodResources ? demand.requests : container.requests, resource) == Amount())
          requests.push_back(resource);
      }
      note(noLimit, *pod, container, limits);
      note(noRequest, *pod, container, requests);
    }
  }
  for (const auto& [key, gap] : noLimit) {
    Finding& finding = findings.emplace_back(describe(gap, "limit"));
    const bool memory = gap.resources.contains(std::string(kMemory));
    if (!memory) finding.severity = Severity::Info;
    finding.advice =
        memory ? "Set resources.limits.memory, or a default in a LimitRange: a leak here can take the whole node."
               : "It may use idle cores, which is often intended. Set resources.limits.cpu if it must be held back.";
  }
  for (const auto& entry : noRequest) {
    findings.emplace_back(describe(entry.second, "request")).advice =
        "Set resources.requests: without them the scheduler keeps no room for it, and it is the first to be starved or "
        "evicted.";
  }
}

}  // namespace allot
