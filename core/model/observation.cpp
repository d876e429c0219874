#include "core/model/observation.h"

namespace allot {

void addUsage(Usage& total, const Usage& part) {
  addKnown(total.cpu, part.cpu);
  addKnown(total.cpuPeak, part.cpuPeak);
  addKnown(total.memory, part.memory);
  addKnown(total.memoryPeak, part.memoryPeak);
}

Usage PodCgroups::usage() const {
  Usage total = pod == nullptr ? Usage{} : pod->usage;
  for (const CgroupReport* container : containers) {
    if (pod == nullptr || !container->path.starts_with(pod->path + "/")) addUsage(total, container->usage);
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

ByName<PodCgroups> groupByPod(const Measurement& measurement) {
  ByName<PodCgroups> pods;
  for (const CgroupReport& cgroup : measurement.cgroups) {
    if (cgroup.gone || cgroup.podUid.empty()) continue;
    if (cgroup.kind == CgroupKind::Pod) pods[cgroup.podUid].pod = &cgroup;
    if (!cgroup.containerId.empty()) pods[cgroup.podUid].containers.push_back(&cgroup);
  }
  return pods;
}

Observation::Observation(Measurement measurement, Time taken, Time seen)
    : measurement_(std::move(measurement)), taken_(taken), seen_(seen), pods_(groupByPod(measurement_)) {}

bool Observation::staleAt(Time time) const { return time - seen_ > 3 * measurement_.interval + 1s; }

}  // namespace allot
