// drift: what the kernel enforces for a pod or a container differs from its spec.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/findings/check.h"
#include "core/findings/cpu_weight.h"

namespace allot {
namespace {

/// The smallest quota that the kernel takes, which is 1 ms in 100.
constexpr Millicores kMinCpuLimit(10);

/// What the spec says for one cgroup. A limit of 0 means that there is none. What is empty is not compared.
struct Expected {
  std::optional<Millicores> cpuRequest;
  std::optional<Millicores> cpuLimit;
  std::optional<Bytes> memoryLimit;
};

Expected expectedOfContainer(const EffectiveRequests& pod, const Container& container) {
  Expected expected{.cpuRequest = Millicores(amountIn(container.requests, kCpu).value),
                    .cpuLimit = Millicores(amountIn(container.limits, kCpu).value),
                    .memoryLimit = Bytes(amountIn(container.limits, kMemory).value)};
  if (pod.hasPodResources) {  // The kubelet fills in from the pod what the container leaves unset.
    if (expected.cpuRequest == Millicores()) expected.cpuRequest.reset();
    if (expected.cpuLimit == Millicores()) expected.cpuLimit.reset();
    if (expected.memoryLimit == Bytes()) expected.memoryLimit.reset();
  }
  return expected;
}

/// A pod's cgroup has a limit only where each of its containers is bounded.
std::optional<int64_t> podLimit(const EffectiveRequests& pod, std::string_view resource) {
  const auto unbounded = [&](const Container& container) { return isUnbounded(pod, container, resource); };
  if (std::ranges::any_of(pod.containers, unbounded)) return std::nullopt;
  return amountIn(pod.limits, resource).value;
}

Expected expectedOfPod(const EffectiveRequests& pod) {
  return {.cpuLimit = unitOf<Millicores>(podLimit(pod, kCpu)), .memoryLimit = unitOf<Bytes>(podLimit(pod, kMemory))};
}

/// Collects the ways in which one cgroup differs from its spec.
struct Differences {
  std::vector<std::string> phrases;
  ByName<EvidenceValue> evidence;

  template <class U>
  void addLimit(const std::string& evidenceKey, std::string_view name, U inSpec, std::optional<U> inKernel) {
    const auto shown = [](U limit) { return limit > U() ? display(limit) : "none"; };
    phrases.push_back(fmt::format("its {} is {} in the kernel and {} in the spec", name, shown(inKernel.value_or(U())),
                                  shown(inSpec)));
    evidence[evidenceKey + "InSpec"] = inSpec > U() ? std::optional(amountOf(inSpec)) : std::nullopt;
    evidence[evidenceKey + "InKernel"] = amountOf(inKernel);
  }
};

void compareMemoryLimit(Bytes inSpec, std::optional<Bytes> inKernel, Bytes pageSize, Differences& differences) {
  // The kernel rounds a limit to whole pages.
  if (std::abs((inKernel.value_or(Bytes()) - inSpec).value) < pageSize.value) return;
  differences.addLimit("memoryLimit", "memory limit", inSpec, inKernel);
}

void compareCpuLimit(Millicores inSpec, std::optional<Millicores> inKernel, Differences& differences) {
  const Millicores expected = inSpec > Millicores() ? std::max(inSpec, kMinCpuLimit) : Millicores();
  const Millicores excess = inKernel.value_or(Millicores()) - expected;
  // Reading a quota may round it down by a millicore, and systemd rounds it up to a whole percent of a core.
  if (excess >= Millicores(-1) && excess < Millicores(10)) return;
  differences.addLimit("cpuLimit", "CPU limit", inSpec, inKernel);
}

void compareCpuRequest(Millicores request, const Enforced& kernel, Differences& differences) {
  const int64_t shares = sharesFor(request);
  if (kernel.cpuShares && *kernel.cpuShares != shares) {
    differences.phrases.push_back(
        fmt::format("cpu.shares is {}, where its request gives {}", *kernel.cpuShares, shares));
    differences.evidence["cpuShares"] = Amount(*kernel.cpuShares);
  }
  if (!kernel.cpuWeight) return;
  const CpuWeights weights = weightsFor(shares);
  const auto isCloseTo = [&](int64_t weight) { return std::abs(weight - *kernel.cpuWeight) <= 1; };
  if (isCloseTo(weights.linear) || isCloseTo(weights.logarithmic)) return;
  differences.phrases.push_back(fmt::format("cpu.weight is {}, where its request gives {} or {}", *kernel.cpuWeight,
                                            weights.linear, weights.logarithmic));
  differences.evidence["cpuWeight"] = Amount(*kernel.cpuWeight);
}

/// `quotaIsOptional` says that the kubelet may have had a reason to set no CPU quota.
Differences compare(const Expected& expected, const CgroupReport& cgroup, Bytes pageSize, bool quotaIsOptional) {
  const Enforced& kernel = cgroup.enforced;
  const bool hasMemoryController = cgroup.usage.memory.has_value();
  Differences differences;
  if (expected.memoryLimit && hasMemoryController) {
    compareMemoryLimit(*expected.memoryLimit, kernel.memoryLimit, pageSize, differences);
  }
  if (expected.cpuLimit && (kernel.cpuLimit || !quotaIsOptional)) {
    compareCpuLimit(*expected.cpuLimit, kernel.cpuLimit, differences);
  }
  if (expected.cpuRequest) compareCpuRequest(*expected.cpuRequest, kernel, differences);
  return differences;
}

/// With `cpuCFSQuota: false`, no pod on the node has a quota.
bool setsCpuQuotas(const Measurement& node) {
  return std::ranges::any_of(
      node.cgroups, [](const CgroupReport& cgroup) { return !cgroup.podUid.empty() && cgroup.enforced.cpuLimit; });
}

/// The kubelet's static CPU policy gives whole cores to the containers of a Guaranteed pod, in place of a quota.
bool mayHavePinnedCores(const Pod& pod, const PodCgroups& cgroups) {
  const auto requestsWholeCores = [](const Container& container) {
    return amountIn(container.requests, kCpu).value % 1000 == 0;
  };
  const bool podHasQuota = cgroups.pod != nullptr && cgroups.pod->enforced.cpuLimit;
  return pod.effective->qos == Qos::Guaranteed && !podHasQuota &&
         std::ranges::any_of(pod.effective->containers, requestsWholeCores);
}

Finding describe(const Subject& subject, const CgroupReport& cgroup, Differences differences, Time observed) {
  const std::string what = subject.container.empty() ? "The pod's cgroup" : "Container " + subject.container;
  differences.evidence["cgroup"] = cgroup.path.string();
  return {.type = "drift",
          .severity = Severity::Warning,
          .subject = subject,
          .message = fmt::format("{} has drifted: {}", what, join(differences.phrases, "; ")),
          .advice =
              "Something other than the kubelet changed the cgroup. Change the spec instead, or restart the pod to put "
              "it back.",
          .evidence = std::move(differences.evidence),
          .observed = observed,
          .timeout = kTwoReports};
}

void checkPod(const Pod& pod, const PodCgroups& cgroups, const Observation& observation, bool nodeSetsQuotas,
              CheckOutput& output) {
  const bool quotaIsOptional = !nodeSetsQuotas || mayHavePinnedCores(pod, cgroups);
  const auto checkCgroup = [&](const CgroupReport& cgroup, const Expected& expected, const std::string& container) {
    Differences differences = compare(expected, cgroup, observation.measurement().pageSize, quotaIsOptional);
    if (differences.phrases.empty()) return;
    output.findings.push_back(describe(subjectOf(pod, container), cgroup, std::move(differences), observation.seen()));
  };
  if (cgroups.pod != nullptr) checkCgroup(*cgroups.pod, expectedOfPod(*pod.effective), "");
  for (const Container& container : pod.effective->containers) {
    const CgroupReport* cgroup = cgroups.find(pod, container.name);
    if (cgroup != nullptr) checkCgroup(*cgroup, expectedOfContainer(*pod.effective, container), container.name);
  }
}

}  // namespace

void checkDrift(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  output.dependsOnCurrentPods(snapshot);
  for (const auto& entry : snapshot.nodes()) {
    const Observation* observation = snapshot.freshObservation(entry.first);
    if (observation == nullptr) continue;
    const bool nodeSetsQuotas = setsCpuQuotas(observation->measurement());
    for (const Pod* pod : snapshot.podsOn(entry.first)) {
      if (pod->finished() || pod->terminating || pod->resizing) continue;
      const PodCgroups* cgroups = lookup(observation->pods(), pod->cgroupUid);
      if (cgroups != nullptr) checkPod(*pod, *cgroups, *observation, nodeSetsQuotas, output);
    }
  }
}

}  // namespace allot
