#include "core/sizing/live/steps.h"

#include <fmt/core.h>

#include "core/sizing/live/targets.h"
#include "core/sizing/patch.h"

namespace allot {
namespace {

constexpr double kHeavyThrottling = 0.25;     // A share of the quota periods.
constexpr double kHeavyMemoryPressure = 0.1;  // A share of the time.
/// A memory limit is lowered only while it stays this far above what is used now.
constexpr double kRoomAboveUse = 1.15;

Amount boundedStep(std::string_view resource, Amount from, Amount to, double maxStep) {
  const double share = 1 - maxStep;
  if (to < from) return std::min(from, std::max(to, roundedUp(resource, approximately(from) * share)));
  return share > 0 ? std::min(to, roundedUp(resource, approximately(from) / share)) : to;
}

Size stepOfOne(std::string_view resource, const Size& from, const Size& to, double maxStep) {
  Size step = from;
  if (from.request && to.request) step.request = boundedStep(resource, *from.request, *to.request, maxStep);
  if (from.limit && to.limit) step.limit = boundedStep(resource, *from.limit, *to.limit, maxStep);
  return step;
}

bool mayLowerMemoryLimit(const SizingPolicy& policy, const Pod& pod, const CgroupReport& cgroup, Amount limit) {
  const std::optional<Bytes> used = cgroup.usage.highestMemory();
  return policy.lowerMemoryLimits && used && approximately(limit) >= kRoomAboveUse * approximately(amountOf(*used)) &&
         !(pod.sizing && pod.sizing->preventedKill);
}

bool isBelow(const Size& size, const Size& original) {
  return size.request < original.request || size.limit < original.limit;
}

std::optional<std::string> harmToContainer(const Snapshot& snapshot, const Pod& pod, const std::string& name,
                                           const ContainerSize& size, const ContainerSize& original) {
  const CgroupReport* cgroup = measurementOf(snapshot, pod, name);
  if (cgroup == nullptr) return std::nullopt;
  const std::optional<Amount> enforced = amountOf(std::optional<Millicores>(cgroup->enforced.cpuLimit));
  const double throttled = cgroup->cpuThrottled.value_or(0), stalled = cgroup->pressure.memory.value_or(0);
  if (size.cpu.limit < original.cpu.limit && enforced && enforced < original.cpu.limit &&
      throttled >= kHeavyThrottling) {
    return fmt::format("{} was throttled in {} of its periods, at a limit of {}", name, percent(throttled),
                       display(kCpu, *enforced));
  }
  if (isBelow(size.memory, original.memory) && stalled >= kHeavyMemoryPressure)
    return fmt::format("{} waited for memory for {} of the time", name, percent(stalled));
  return std::nullopt;
}

}  // namespace

const CgroupReport* measurementOf(const Snapshot& snapshot, const Pod& pod, std::string_view container) {
  const Observation* observation = snapshot.freshObservation(pod.node);
  const PodCgroups* cgroups = observation == nullptr ? nullptr : lookup(observation->pods(), pod.cgroupUid);
  return cgroups == nullptr ? nullptr : cgroups->find(pod, container);
}

std::optional<PodSize> nextStep(const Snapshot& snapshot, const SizingPolicy& policy, const Pod& pod) {
  const PodSize current = sizeOf(*pod.effective), goal = goalFor(snapshot, policy, pod);
  PodSize step = current;
  for (auto& [name, size] : step) {
    const CgroupReport* cgroup = measurementOf(snapshot, pod, name);
    if (cgroup == nullptr) continue;
    for (const std::string_view resource : kSizedResources) {
      const Size from = size.of(resource);
      Size to = goal.at(name).of(resource);
      if (resource == kMemory && to.limit < from.limit && !mayLowerMemoryLimit(policy, pod, *cgroup, *to.limit)) {
        to.limit = from.limit;
        if (pod.effective->qos == Qos::Guaranteed) to.request = from.request;
      }
      if (!isWorthChanging(resource, from, to, PatchOptions().minChange)) continue;
      Size& next = size.of(resource) = stepOfOne(resource, from, to, policy.maxStep);
      if (next.limit) next.request = std::min(next.request, next.limit);
    }
  }
  return step == current ? std::nullopt : std::optional(step);
}

std::optional<std::string> harmAfterCut(const Snapshot& snapshot, const Pod& pod, const std::vector<Kill>& kills) {
  const ResizeRecord& record = *pod.sizing;
  if (!record.cutSince) return std::nullopt;
  for (const auto& [name, size] : sizeOf(*pod.effective)) {
    const ContainerSize* original = lookup(record.original, name);
    if (original == nullptr) continue;
    for (const Kill& kill : kills) {
      const bool isOwn = kill.podUid == pod.cgroupUid && (kill.container.empty() || kill.container == name);
      if (isOwn && kill.time >= floorTo(*record.cutSince, 1s) && isBelow(size.memory, original->memory))
        return fmt::format("{} was killed at {} ({})", name, formatTime(kill.time), nameOf(kill.kind));
    }
    if (auto harm = harmToContainer(snapshot, pod, name, size, *original)) return harm;
  }
  return std::nullopt;
}

PodSize restoredSize(const Pod& pod) {
  const PodSize current = sizeOf(*pod.effective);
  PodSize size = combined(current, pod.sizing->original, [](Amount /*own*/, Amount original) { return original; });
  for (auto& [name, container] : size) {
    const Size& now = current.at(name).memory;
    if (container.memory.limit < now.limit)
      container.memory = {std::max(container.memory.request, now.request), now.limit};
  }
  return size;
}

}  // namespace allot
