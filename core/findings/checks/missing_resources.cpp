// missing-limits and missing-requests: a workload's container has none for CPU or for memory.

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "core/findings/check.h"

namespace allot {
namespace {

/// What one container of a workload lacks, over all of the workload's pods.
struct Missing {
  Subject subject;
  bool cpu = false;
  bool memory = false;
  int64_t pods = 0;
};

/// The workload's kind, namespace and name, and the container's name.
using ContainerKey = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>;
using MissingByContainer = std::map<ContainerKey, Missing>;

void record(MissingByContainer& all, const Pod& pod, const Container& container, bool lacksCpu, bool lacksMemory) {
  if (!lacksCpu && !lacksMemory) return;
  Missing& missing = all[ContainerKey(pod.owner.kind, pod.ns, pod.owner.name, container.name)];
  if (missing.pods == 0) missing.subject = workloadSubject(pod, container.name);
  missing.cpu = missing.cpu || lacksCpu;
  missing.memory = missing.memory || lacksMemory;
  ++missing.pods;
}

/// `what` is "limit" or "request".
Finding describe(const Missing& missing, std::string_view what, Severity severity, std::string advice) {
  std::vector<std::string> resources;
  if (missing.cpu) resources.emplace_back(kCpu);
  if (missing.memory) resources.emplace_back(kMemory);
  return {.type = fmt::format("missing-{}s", what),
          .severity = severity,
          .subject = missing.subject,
          .message = fmt::format("Container {} has no {} {} ({})", missing.subject.container, join(resources, " or "),
                                 what, counted(missing.pods, "pod")),
          .advice = std::move(advice),
          .evidence = {{"resources", resources}, {"pods", Amount(missing.pods)}}};
}

Finding describeLimits(const Missing& missing) {
  if (missing.memory) {
    return describe(missing, "limit", Severity::Warning,
                    "Set resources.limits.memory, or a default in a LimitRange: a leak here can take the whole node.");
  }
  return describe(missing, "limit", Severity::Info,
                  "It may use idle cores, which is often intended. Set resources.limits.cpu if it must be held back.");
}

Finding describeRequests(const Missing& missing) {
  return describe(missing, "request", Severity::Warning,
                  "Set resources.requests: without them the scheduler keeps no room for it, and it is the first to be "
                  "starved or evicted.");
}

}  // namespace

void checkMissingResources(const CheckInput& input, CheckOutput& output) {
  MissingByContainer limits;
  MissingByContainer requests;
  for (const PodPtr& pod : input.snapshot.pods()) {
    if (pod->finished()) continue;
    const EffectiveRequests& effective = *pod->effective;
    for (const Container& container : effective.containers) {
      if (container.role == Role::Init) continue;
      record(limits, *pod, container, isUnbounded(effective, container, kCpu),
             isUnbounded(effective, container, kMemory));
      record(requests, *pod, container, lacksRequest(effective, container, kCpu),
             lacksRequest(effective, container, kMemory));
    }
  }
  for (const auto& entry : limits) output.findings.push_back(describeLimits(entry.second));
  for (const auto& entry : requests) output.findings.push_back(describeRequests(entry.second));
}

}  // namespace allot
