#include "core/sizing/live/kill_prevention.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "core/sizing/live/steps.h"
#include "core/sizing/live/targets.h"

namespace allot {
namespace {

/// Over a shorter time, a rise is mostly noise.
constexpr Duration kShortestRise = 4s;
/// For the report to come, for two writes, and for the kubelet. Two of the agent's intervals are added.
constexpr Duration kTimeToAct = 25s;
constexpr double kLeastShareOfLimit = 0.5;
constexpr double kRaiseBy = 1.5;

Amount usedBy(const CgroupReport& cgroup) { return amountOf(cgroup.usage.highestMemory()).value_or(Amount()); }

}  // namespace

void KillPrevention::beginPass() {
  earlier_ = std::exchange(tracks_, {});
  promised_.clear();
}

double KillPrevention::riseOf(const CgroupReport& cgroup, const std::string& node, Time time) {
  const std::string key = node + cgroup.path.string();
  const Bytes used(usedBy(cgroup).value);
  const Track* before = lookup(earlier_, key);
  Track& track = tracks_[key] = before == nullptr ? Track{time, used} : *before;
  if (time - track.time >= kShortestRise)
    track = {time, used, static_cast<double>((used - track.used).value) / inSeconds(time - track.time)};
  return track.bytesPerSecond;
}

Amount KillPrevention::freeMemoryOf(const Snapshot& snapshot, const std::string& node) const {
  const Node* found = snapshot.node(node);
  const std::optional<Bytes> used = snapshot.freshObservation(node)->measurement().usage.memory;
  if (found == nullptr || !used) return {};
  Amount free = amountIn(found->allocatable, kMemory) - amountOf(*used) - amountIn(promised_, node);
  for (const Pod* pod : snapshot.podsOn(node)) {
    if (!pod->sizing || !pod->sizing->preventedKill) continue;
    for (const auto& [name, size] : pod->sizing->wanted) {
      const CgroupReport* cgroup = measurementOf(snapshot, *pod, name);
      if (cgroup != nullptr && size.memory.limit > usedBy(*cgroup))
        free = free - (*size.memory.limit - usedBy(*cgroup));
    }
  }
  return free;
}

std::optional<KillPrevention::Raise> KillPrevention::raiseFor(const Snapshot& snapshot, const SizingPolicy& policy,
                                                              const Pod& pod) {
  if (!policy.memoryCeiling) return std::nullopt;
  const bool isGuaranteed = pod.effective->qos == Qos::Guaranteed;
  std::optional<Raise> raise;
  for (const Container& container : pod.effective->containers) {
    const Amount limit = amountIn(container.limits, kMemory);
    const CgroupReport* cgroup = measurementOf(snapshot, pod, container.name);
    if (cgroup == nullptr || limit == Amount()) continue;
    const Observation& observation = *snapshot.freshObservation(pod.node);
    const double rise = riseOf(*cgroup, pod.node, observation.taken());
    const Amount used = usedBy(*cgroup);
    const double reach = rise * inSeconds(kTimeToAct + 2 * observation.measurement().interval);
    if (raise || rise <= 0 || used / limit < kLeastShareOfLimit || approximately(limit - used) > reach) continue;
    // An HPA goes by the request, which changes only in a Guaranteed pod.
    const bool isAllowed = isGuaranteed ? mayResize(snapshot, pod, container, kMemory)
                                        : !container.restartsOnResize && !isManagedByVpa(snapshot, pod.ns, pod.owner);
    SizeBounds bounds = boundsIn(snapshot, pod.ns, kMemory);
    bounds.lowerMax({*policy.memoryCeiling});
    const Amount higher = std::min(roundedUp(kMemory, kRaiseBy * approximately(limit)), bounds.maxLimit->amount);
    // What an earlier raise has promised this container is taken off the free memory already.
    const Amount more = higher - (pod.sizing && pod.sizing->preventedKill ? limit : used);
    if (!isAllowed || higher <= limit || more > freeMemoryOf(snapshot, pod.node)) continue;

    promised_[pod.node] += more;
    raise =
        Raise{sizeOf(*pod.effective),
              fmt::format("{} used {} of its limit of {}, and was taking {} more each minute", container.name,
                          display(kMemory, used), display(kMemory, limit), display(Bytes(std::llround(rise * 60))))};
    Size& memory = raise->size.at(container.name).memory;
    std::vector<std::string> unused;
    memory = bounds.hold(kMemory, {isGuaranteed ? higher : memory.request, higher}, unused);
  }
  return raise;
}

}  // namespace allot
