#include "core/contention/loss.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "shared/base/text.h"

namespace allot {
namespace {

/// With throttling in this share of its periods, a container got all that its limit allows, whoever else was there.
constexpr double kHeldByLimit = 0.25;
constexpr double kThrashingPages = 200;  // In a second.
constexpr double kNodeStalls = 0.1;
constexpr double kPageBytes = 4096;

/// The victim, and the cgroups above it whose limits are its own. Those of `kubepods` are the node's.
std::vector<const CgroupReport*> limitsOver(const Measurement& node, const CgroupReport& victim) {
  std::vector<const CgroupReport*> chain{&victim};
  for (const CgroupReport& cgroup : node.cgroups) {
    if (cgroup.kind != CgroupKind::Kubepods && !cgroup.gone && isBelowPath(victim.path, cgroup.path))
      chain.push_back(&cgroup);
  }
  return chain;
}

double taken(const Usage& usage, const Activity& activity, Cause cause) {
  if (cause == Cause::Io) return activity.ioRead.value_or(0) + activity.ioWrite.value_or(0);
  return static_cast<double>(cause == Cause::Neighbours || cause == Cause::CpuLimit
                                 ? usage.cpu.value_or(Millicores()).value
                                 : usage.memory.value_or(Bytes()).value);
}

double sumOf(const std::vector<Rival>& rivals) {
  double sum = 0;
  for (const Rival& rival : rivals) sum += rival.amount;
  return sum;
}

void splitCpu(const Measurement& node, const std::vector<const CgroupReport*>& chain, Loss& loss) {
  const CgroupReport& victim = *chain.front();
  double periods = 0, throttled = 0;
  for (const CgroupReport* cgroup : chain) {
    periods = std::max(periods, cgroup->cpuThrottled.value_or(0));
    // Without the time, a throttled period counts as half lost.
    throttled = std::max(throttled, cgroup->activity.throttledTime.value_or(cgroup->cpuThrottled.value_or(0) / 2));
  }
  const std::optional<double> waited = victim.pressure.cpu ? victim.pressure.cpu : victim.activity.cpuWaiting;
  // A thread's own count of its waiting may leave throttling out.
  const double atLimit = victim.pressure.cpu ? std::min(throttled, *waited) : throttled;
  loss[Cause::CpuLimit].share = periods >= kHeldByLimit ? std::max(atLimit, waited.value_or(0)) : atLimit;
  if (periods >= kHeldByLimit) loss[Cause::Neighbours].share = 0;
  if (periods >= kHeldByLimit || !waited) return;

  // Its threads also wait for each other. Only while none of them runs does somebody else have the core.
  if (victim.pressure.cpuFull) {
    loss[Cause::Neighbours].share = std::max(*victim.pressure.cpuFull - atLimit, 0.0);
    return;
  }
  const double others = *waited > atLimit ? sumOf(rivalsFor(node, victim, Cause::Neighbours)) : 0;
  loss[Cause::Neighbours].share =
      others > 0 ? (*waited - atLimit) * others / (others + takenBy(victim, Cause::Neighbours)) : 0;
}

bool hasReachedLimit(const CgroupReport& cgroup, bool isVictim) {
  constexpr double kNearLimit = 0.9;
  if (cgroup.activity.limitHits) return *cgroup.activity.limitHits > 0 && (isVictim || cgroup.enforced.memoryLimit);
  return cgroup.enforced.memoryLimit && cgroup.usage.memory &&
         *cgroup.usage.memory / *cgroup.enforced.memoryLimit >= kNearLimit;
}

void splitMemoryAndIo(const Measurement& node, const std::vector<const CgroupReport*>& chain, Loss& loss) {
  const CgroupReport& victim = *chain.front();
  const bool atLimit =
      std::ranges::any_of(chain, [&](const CgroupReport* it) { return hasReachedLimit(*it, it == &victim); });
  const Cause ofMemory = atLimit ? Cause::MemoryLimit : Cause::NodeMemory;
  const double refaults = victim.activity.refaults.value_or(0);
  // Reading back what was reclaimed is a want of memory, although it shows as I/O.
  const bool thrashes = refaults >= kThrashingPages && refaults * kPageBytes >= victim.activity.ioRead.value_or(0) / 2;
  if (!victim.pressure.memory) {
    loss[ofMemory].suspected =
        refaults >= kThrashingPages && (atLimit || node.pressure.memory.value_or(1) >= kNodeStalls / 10);
    loss[Cause::Io].suspected =
        !loss[ofMemory].suspected && takenBy(victim, Cause::Io) > 0 && node.pressure.io.value_or(0) >= kNodeStalls;
    return;
  }
  const double memory = *victim.pressure.memory, io = victim.pressure.io.value_or(0);
  loss[Cause::MemoryLimit].share = loss[Cause::NodeMemory].share = 0;
  loss[ofMemory].share = thrashes ? std::max(memory, io) : memory;
  if (victim.pressure.io) loss[Cause::Io].share = thrashes ? 0 : std::max(io - memory, 0.0);
}

bool shareCores(const CgroupReport& a, const CgroupReport& b) {
  return (a.coreMask.value_or(-1) & b.coreMask.value_or(-1)) != 0;
}

/// Of other pods only the whole counts, and of the victim's own pod the other containers.
bool isRival(const CgroupReport& cgroup, const CgroupReport& victim) {
  if (cgroup.gone || cgroup.path == victim.path.view() || isBelowPath(cgroup.path, victim.path)) return false;
  if (cgroup.podUid.empty()) return true;
  return cgroup.kind == (cgroup.podUid == victim.podUid.view() ? CgroupKind::Container : CgroupKind::Pod);
}

}  // namespace

bool isBelowPath(std::string_view path, std::string_view ancestor) {
  return path.size() > ancestor.size() && path.starts_with(ancestor) && path[ancestor.size()] == '/';
}

std::string_view nameOf(Cause cause) {
  return std::array{"cpu-limit", "neighbours", "memory-limit", "node-memory", "io"}.at(static_cast<size_t>(cause));
}

std::string Rival::name() const {
  if (cgroup == nullptr) return "/";
  if (cgroup->pod.empty()) return cgroup->path.string();
  return fmt::format("Pod/{}/{}{}{}", cgroup->ns.view(), cgroup->pod.view(), cgroup->container.empty() ? "" : "/",
                     cgroup->container.view());
}

double takenBy(const CgroupReport& cgroup, Cause cause) { return taken(cgroup.usage, cgroup.activity, cause); }

bool showsLoss(const CgroupReport& cgroup, double leastShare) {
  const Pressure& it = cgroup.pressure;
  return std::max({it.cpu.value_or(0), it.memory.value_or(0), it.io.value_or(0), cgroup.activity.cpuWaiting.value_or(0),
                   cgroup.cpuThrottled.value_or(0)}) >= leastShare ||
         (!it.memory && cgroup.activity.refaults.value_or(0) >= kThrashingPages);
}

Loss lossOf(const Measurement& node, const CgroupReport& victim) {
  const std::vector<const CgroupReport*> chain = limitsOver(node, victim);
  Loss loss;
  splitCpu(node, chain, loss);
  splitMemoryAndIo(node, chain, loss);
  return loss;
}

std::vector<Rival> rivalsFor(const Measurement& node, const CgroupReport& victim, Cause cause) {
  if (cause == Cause::CpuLimit || cause == Cause::MemoryLimit) return {};
  std::map<std::string_view, double> belowEach;
  for (const CgroupReport& cgroup : node.cgroups) {
    if (!cgroup.gone) belowEach[cgroup.path] = 0;
  }
  for (const CgroupReport& cgroup : node.cgroups) {
    // A parent may be missing from history, and its use must not then fall to the root.
    std::string_view above = cgroup.path;
    do {
      above = above.substr(0, contains(above, "/") ? above.rfind('/') : 0);
    } while (!above.empty() && !belowEach.contains(above));
    if (!cgroup.gone) belowEach[above] += takenBy(cgroup, cause);
  }
  std::vector<Rival> rivals{{nullptr, taken(node.usage, node.activity, cause) - belowEach[""]}};
  for (const CgroupReport& cgroup : node.cgroups) {
    if (!isRival(cgroup, victim) || (cause == Cause::Neighbours && !shareCores(cgroup, victim))) continue;
    rivals.push_back({&cgroup, takenBy(cgroup, cause) - (cgroup.podUid.empty() ? belowEach[cgroup.path] : 0)});
  }
  std::erase_if(rivals, [](const Rival& it) { return it.amount <= 0; });
  std::ranges::stable_sort(rivals, std::greater(), &Rival::amount);
  return rivals;
}

}  // namespace allot
