#include "core/model/observation.h"

#include <algorithm>

#include "shared/model/empty_cgroups.h"

namespace allot {
namespace {

/// An agent of release 0.1.0 has not done this itself, and nor has the history that was made from its reports.
Measurement withoutFiguresOfEmptyCgroups(Measurement measurement) {
  clearPlaceholders(measurement.cgroups);
  clearDoubtfulContention(measurement.cgroups);
  return measurement;
}

}  // namespace

void addUsage(Usage& total, const Usage& part) {
  addKnown(total.cpu, part.cpu);
  addKnown(total.cpuPeak, part.cpuPeak);
  addKnown(total.memory, part.memory);
  addKnown(total.memoryPeak, part.memoryPeak);
}

Usage PodCgroups::usage() const {
  Usage total = pod == nullptr ? Usage{} : pod->usage;
  for (const CgroupReport* container : containers) {
    if (pod == nullptr || !container->path.view().starts_with(pod->path.string() + "/"))
      addUsage(total, container->usage);
  }
  return total;
}

const CgroupReport* PodCgroups::find(const Pod& owner, std::string_view container) const {
  const ContainerStatus* status = owner.statusOf(container);
  const CgroupReport* byName = nullptr;  // Pod status lags a restart; the kubelet's log files don't.
  for (const CgroupReport* cgroup : containers) {
    if (status != nullptr && !status->id.empty() && cgroup->containerId == status->id) return cgroup;
    if (cgroup->container == container) byName = cgroup;
  }
  return byName;
}

CgroupsByPod groupByPod(const Measurement& measurement) {
  CgroupsByPod pods;
  for (const CgroupReport& cgroup : measurement.cgroups) {
    if (cgroup.podUid.empty()) continue;
    if (cgroup.gone) {  // Those come last in a report.
      PodCgroups* pod = lookup(pods, cgroup.podUid);
      if (pod != nullptr && cgroup.kind == CgroupKind::Container && !isPlaceholder(cgroup)) pod->lostContainer = true;
    } else if (cgroup.kind == CgroupKind::Pod) {
      pods[cgroup.podUid].pod = &cgroup;
    } else if (isPlaceholder(cgroup)) {
      pods[cgroup.podUid].hasPlaceholders = true;
    } else if (!cgroup.containerId.empty()) {
      pods[cgroup.podUid].containers.push_back(&cgroup);
    }
  }
  return pods;
}

Observation::Observation(Measurement measurement, Time taken, Time seen)
    : measurement_(withoutFiguresOfEmptyCgroups(std::move(measurement))),
      taken_(taken),
      seen_(seen),
      pods_(groupByPod(measurement_)) {}

bool Observation::runsInSandbox(const Pod& pod) const {
  const PodCgroups* cgroups = lookup(pods_, pod.cgroupUid);
  if (cgroups == nullptr || cgroups->pod == nullptr || cgroups->lostContainer) return false;
  const auto hasCgroup = [&](const Container& container) { return cgroups->find(pod, container.name) != nullptr; };
  if (std::ranges::any_of(pod.effective->containers, hasCgroup)) return false;
  // Kata makes no cgroups for containers. Any other runtime would have made one for a container that ran all along.
  const auto ranAllAlong = [&](const ContainerStatus& status) {
    return status.runningSince && *status.runningSince < taken_ - measurement_.interval;
  };
  return cgroups->hasPlaceholders || std::ranges::any_of(pod.statuses, ranAllAlong);
}

bool Observation::staleAt(Time time) const { return time - seen_ > 3 * measurement_.interval + 1s; }

}  // namespace allot
