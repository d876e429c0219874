#include "agent/cgroup/overcommit.h"

#include <set>

#include "shared/base/file.h"
#include "shared/model/empty_cgroups.h"

namespace allot::cgroup {
namespace {

using Paths = std::set<std::string, std::less<>>;

void addAncestors(Paths& paths, std::string path) {
  while (path != "/") {
    path = parentOf(path);
    if (!paths.insert(path).second) return;  // Then its ancestors are there too.
  }
}

bool runsWork(const CgroupReport& cgroup) {
  if (cgroup.kind == CgroupKind::Sandbox || cgroup.kind == CgroupKind::Pod) return false;
  return cgroup.populated != false || isPlaceholder(cgroup);
}

template <class U>
LimitSum<U> sum(const std::vector<CgroupReport>& cgroups, SmallOptional<U> Enforced::*setting) {
  Paths parents;
  Paths abovePods;
  Paths limitedPods;  // By UID.
  Paths bound;        // The cgroups that have a limit, or are below one.
  for (const auto& cgroup : cgroups) {
    if (cgroup.gone) continue;
    addAncestors(parents, cgroup.path.string());
    if (cgroup.kind != CgroupKind::Pod) continue;
    addAncestors(abovePods, cgroup.path.string());
    if (cgroup.enforced.*setting) limitedPods.emplace(cgroup.podUid);
  }

  LimitSum<U> sum;
  for (const auto& cgroup : cgroups) {
    if (cgroup.gone || cgroup.kind == CgroupKind::Kubepods || abovePods.contains(cgroup.path.view())) continue;
    const auto& limit = cgroup.enforced.*setting;
    const bool inLimitedPod = cgroup.kind != CgroupKind::Pod && limitedPods.contains(cgroup.podUid.view());
    const bool covered = inLimitedPod || bound.contains(parentOf(cgroup.path));
    if (covered || limit) bound.emplace(cgroup.path);
    if (covered) continue;
    if (limit) {
      sum.total += *limit;
    } else if (!parents.contains(cgroup.path.view()) && runsWork(cgroup)) {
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
