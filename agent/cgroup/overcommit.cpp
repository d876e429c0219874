#include "agent/cgroup/overcommit.h"

#include <set>

#include "shared/base/file.h"

namespace allot::cgroup {
namespace {

using Paths = std::set<std::string, std::less<>>;

void addAncestors(Paths& paths, std::string path) {
  while (path != "/") {
    path = parentOf(path);
    if (!paths.insert(path).second) return;  // Then its ancestors are there too.
  }
}

template <class U>
LimitSum<U> sum(const std::vector<CgroupReport>& cgroups, std::optional<U> Enforced::*setting) {
  Paths parents;
  Paths abovePods;
  Paths limitedPods;  // By UID.
  Paths bound;        // The cgroups that have a limit, or are below one.
  for (const auto& cgroup : cgroups) {
    if (cgroup.gone) continue;
    addAncestors(parents, cgroup.path);
    if (cgroup.kind != CgroupKind::Pod) continue;
    addAncestors(abovePods, cgroup.path);
    if (cgroup.enforced.*setting) limitedPods.insert(cgroup.podUid);
  }

  LimitSum<U> sum;
  for (const auto& cgroup : cgroups) {
    if (cgroup.gone || cgroup.kind == CgroupKind::Kubepods || abovePods.contains(cgroup.path)) continue;
    const auto& limit = cgroup.enforced.*setting;
    const bool inLimitedPod = cgroup.kind != CgroupKind::Pod && limitedPods.contains(cgroup.podUid);
    const bool covered = inLimitedPod || bound.contains(parentOf(cgroup.path));
    if (covered || limit) bound.insert(cgroup.path);
    if (covered) continue;
    if (limit) {
      sum.total += *limit;
    } else if (!parents.contains(cgroup.path) && cgroup.kind != CgroupKind::Sandbox && cgroup.kind != CgroupKind::Pod) {
      ++sum.unbounded;
    }
  }
  return sum;
}

}  // namespace

void sumLimits(Measurement& measurement) {
  measurement.cpuLimits = sum(measurement.cgroups, &Enforced::cpuLimit);
  measurement.memoryLimits = sum(measurement.cgroups, &Enforced::memoryLimit);
}

}  // namespace allot::cgroup
