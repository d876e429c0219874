#include "shared/model/empty_cgroups.h"

#include <algorithm>

namespace allot {
namespace {

bool isContainerOfPod(const CgroupReport& cgroup) {
  return cgroup.kind == CgroupKind::Container && !cgroup.podUid.empty();
}

bool ranInInterval(const CgroupReport& cgroup) { return cgroup.usage.cpu.get() > Millicores(); }

/// A process, however idle, holds some memory and has had some CPU time.
bool ranNothing(const CgroupReport& cgroup) {
  if (ranInInterval(cgroup)) return false;
  if (cgroup.populated == false) return true;
  return cgroup.usage.memory.get() == Bytes() && cgroup.cpuSeconds.value_or(0) == 0;
}

/// systemd removes the cgroup of a service that has ended, but keeps those of slices, mounts and sockets.
bool mayBeEmptyRival(const CgroupReport& cgroup) {
  if (!cgroup.cpuContended) return false;
  return isPlaceholder(cgroup) || (!cgroup.populated && cgroup.kind == CgroupKind::Other && !ranInInterval(cgroup));
}

}  // namespace

void clearPlaceholders(std::vector<CgroupReport>& cgroups) {
  for (CgroupReport& cgroup : cgroups) {
    if (!isContainerOfPod(cgroup) || !ranNothing(cgroup)) continue;
    cgroup.populated = false;
    cgroup.usage = {};
    cgroup.pressure = {};
    cgroup.cpuSeconds.reset();
    cgroup.cpuThrottled.reset();
  }
}

bool isPlaceholder(const CgroupReport& cgroup) {
  return isContainerOfPod(cgroup) && cgroup.populated == false && !cgroup.usage.cpu && !cgroup.usage.memory;
}

void clearDoubtfulContention(std::vector<CgroupReport>& cgroups) {
  if (std::ranges::none_of(cgroups, mayBeEmptyRival)) return;
  for (CgroupReport& cgroup : cgroups) cgroup.cpuContended.reset();
}

}  // namespace allot
