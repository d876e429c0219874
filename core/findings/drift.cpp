#include <algorithm>
#include <cstdlib>

#include "core/findings/expected.h"
#include "core/findings/finding.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// The kernel's least quota, 1 ms in 100.
constexpr Millicores kLeastCpuLimit(10);
/// A pod that was deleted by force keeps its cgroup while it shuts down.
constexpr Duration kOrphanPatience = 30s;

/// What the spec says for one cgroup. A limit of 0 is none; what is empty isn't checked.
struct Promise {
  std::optional<Millicores> cpuRequest, cpuLimit;
  std::optional<Bytes> memoryLimit;
};

template <class U>
std::string shown(std::optional<U> limit) {
  return limit > U() ? display(*limit) : "none";
}

std::vector<std::string> differences(const Promise& promise, const Enforced& kernel, Bytes pageSize,
                                     ByName<EvidenceValue>& evidence) {
  std::vector<std::string> found;
  const auto differs = [&](const std::string& key, std::string_view what, auto spec, auto enforced) {
    found.push_back(fmt::format("its {} is {} in the kernel and {} in the spec", what, shown(enforced), shown(spec)));
    evidence[key + "InSpec"] = spec->value > 0 ? amountOf(spec) : std::nullopt;
    evidence[key + "InKernel"] = amountOf(enforced);
  };
  if (promise.memoryLimit &&
      std::abs((kernel.memoryLimit.value_or(Bytes()) - *promise.memoryLimit).value) >= pageSize.value) {
    differs("memoryLimit", "memory limit", promise.memoryLimit, kernel.memoryLimit);
  }
  if (promise.cpuLimit) {
    const Millicores expected =
        *promise.cpuLimit > Millicores() ? std::max(*promise.cpuLimit, kLeastCpuLimit) : Millicores();
    // systemd rounds a quota up to a whole percent of a core.
    const Millicores excess = kernel.cpuLimit.value_or(Millicores()) - expected;
    if (excess < Millicores(-1) || excess >= kLeastCpuLimit)
      differs("cpuLimit", "CPU limit", promise.cpuLimit, kernel.cpuLimit);
  }
  if (promise.cpuRequest) {
    const int64_t shares = sharesFor(*promise.cpuRequest);
    const auto weights = weightsFor(shares);
    if (kernel.cpuShares && kernel.cpuShares != shares) {
      found.push_back(fmt::format("cpu.shares is {}, where its request gives {}", *kernel.cpuShares, shares));
      evidence["cpuShares"] = Amount(*kernel.cpuShares);
    }
    if (kernel.cpuWeight &&
        std::ranges::none_of(weights, [&](int64_t weight) { return std::abs(weight - *kernel.cpuWeight) <= 1; })) {
      found.push_back(
          fmt::format("cpu.weight is {}, where its request gives {} or {}", *kernel.cpuWeight, weights[0], weights[1]));
      evidence["cpuWeight"] = Amount(*kernel.cpuWeight);
    }
  }
  return found;
}

Promise promiseOf(const EffectiveRequests& demand, const Container& container) {
  Promise promise{Millicores(amountIn(container.requests, kCpu).value),
                  Millicores(amountIn(container.limits, kCpu).value), Bytes(amountIn(container.limits, kMemory).value)};
  if (demand.hasPodResources) {  // What the container leaves open, the kubelet takes from the pod.
    if (promise.cpuRequest == Millicores()) promise.cpuRequest.reset();
    if (promise.cpuLimit == Millicores()) promise.cpuLimit.reset();
    if (promise.memoryLimit == Bytes()) promise.memoryLimit.reset();
  }
  return promise;
}

Promise promiseOf(const EffectiveRequests& demand) {
  const auto limit = [&](std::string_view resource) {
    const bool open =
        std::ranges::any_of(demand.containers, [&](const auto& c) { return isUnbounded(demand, c, resource); });
    return open ? std::nullopt : std::optional(amountIn(demand.limits, resource).value);
  };
  return {std::nullopt, unitOf<Millicores>(limit(kCpu)), unitOf<Bytes>(limit(kMemory))};
}

void checkPod(const Pod& pod, const PodCgroups& cgroups, const Observation& observation, bool quotasOn,
              std::vector<Finding>& findings) {
  const auto check = [&](const CgroupReport& cgroup, Promise promise, const std::string& container) {
    // The kubelet sets no quota with cpuCFSQuota off, or for cores that its static policy gives to one container.
    const bool mayBePinned =
        pod.effective->qos == Qos::Guaranteed &&
        std::ranges::any_of(pod.effective->containers,
                            [](const auto& c) { return amountIn(c.requests, kCpu).value % 1000 == 0; }) &&
        (cgroups.pod == nullptr || !cgroups.pod->enforced.cpuLimit);
    if (!cgroup.enforced.cpuLimit && (!quotasOn || mayBePinned)) promise.cpuLimit.reset();
    if (!cgroup.usage.memory) promise.memoryLimit.reset();  // No memory controller.
    ByName<EvidenceValue> evidence;
    const auto found = differences(promise, cgroup.enforced, observation.measurement().pageSize, evidence);
    if (found.empty()) return;
    evidence["cgroup"] = cgroup.path;
    Finding finding{.type = "drift",
                    .severity = Severity::Warning,
                    .subject = subjectOf(pod, container),
                    .advice =
                        "Something other than the kubelet changed the cgroup. Change the spec instead, or restart the "
                        "pod to put it back.",
                    .evidence = std::move(evidence),
                    .observed = observation.seen(),
                    .timeout = kTwoReports};
    finding.message = fmt::format("{} has drifted: {}",
                                  container.empty() ? "The pod's cgroup" : "Container " + container, join(found, "; "));
    findings.push_back(std::move(finding));
  };
  if (cgroups.pod != nullptr) check(*cgroups.pod, promiseOf(*pod.effective), "");
  for (const Container& container : pod.effective->containers) {
    const CgroupReport* cgroup = cgroups.find(pod, container.name);
    if (cgroup != nullptr) check(*cgroup, promiseOf(*pod.effective, container), container.name);
  }
}

Finding orphan(const std::string& node, const CgroupReport& cgroup, Time observed) {
  return {
      .type = "orphan-cgroup",
      .severity = Severity::Warning,
      .subject = {"Cgroup/" + node + cgroup.path, node, cgroup.ns},
      .message = fmt::format("Kubernetes no longer knows pod {}, but its cgroup remains{}",
                             cgroup.pod.empty() ? cgroup.podUid : cgroup.ns + "/" + cgroup.pod,
                             cgroup.usage.memory ? " and holds " + display(*cgroup.usage.memory) : ""),
      .advice = "The scheduler counts none of it. Check the kubelet's log, and stop what is left with crictl.",
      .evidence = {{"cgroup", cgroup.path}, {"podUid", cgroup.podUid}, {"memoryUsed", amountOf(cgroup.usage.memory)}},
      .observed = observed,
      .timeout = kOrphanPatience};
}

}  // namespace

void checkDrift(const CheckInput& input, std::vector<Finding>& findings) {
  const Snapshot& snapshot = input.snapshot;
  if (!snapshot.current()) return;  // The specs may be out of date.
  for (const auto& entry : snapshot.nodes()) {
    const Observation* observation = snapshot.freshObservation(entry.first);
    if (observation == nullptr) continue;
    const bool quotasOn = std::ranges::any_of(observation->measurement().cgroups,
                                              [](const auto& c) { return !c.podUid.empty() && c.enforced.cpuLimit; });
    std::set<std::string_view> known;
    for (const Pod* pod : snapshot.podsOn(entry.first)) {
      known.insert(pod->cgroupUid);
      const PodCgroups* cgroups = lookup(observation->pods(), pod->cgroupUid);
      if (cgroups != nullptr && !pod->finished() && !pod->terminating && !pod->resizing)
        checkPod(*pod, *cgroups, *observation, quotasOn, findings);
    }
    for (const auto& [uid, cgroups] : observation->pods()) {
      if (cgroups.pod != nullptr && !known.contains(uid))
        findings.push_back(orphan(entry.first, *cgroups.pod, observation->seen()));
    }
  }
}

}  // namespace allot
