#include "agent/cgroup/contention.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "shared/model/empty_cgroups.h"

namespace allot::cgroup {
namespace {

struct CpuConsumer {
  CgroupReport* report = nullptr;
  CoreSet cores;
  double weight = 0;
  double ceiling = 0;  ///< The millicores that it could use.
  bool populated = true;
  bool sleeps = false;  ///< Its own processes never compete, as a pause container's don't.
  std::vector<CpuConsumer*> children;
};

/// Works out `ceiling`, and narrows `cores` to those that something inside may run on.
void findCeiling(CpuConsumer& consumer, const CoreSet& inherited, double capacity) {
  if (consumer.cores.none()) consumer.cores = inherited;
  const bool hasOwnProcesses = consumer.populated && std::ranges::none_of(consumer.children, &CpuConsumer::populated);
  consumer.ceiling = hasOwnProcesses && !consumer.sleeps ? capacity : 0;
  CoreSet usable;
  bool confined = !hasOwnProcesses;
  for (CpuConsumer* child : consumer.children) {
    findCeiling(*child, consumer.cores, capacity);
    if (child->ceiling <= 0) continue;
    consumer.ceiling += child->ceiling;
    usable |= child->cores;
    confined = confined && child->cores.any();
  }
  if (confined) consumer.cores = usable;
  if (consumer.cores.any())
    consumer.ceiling = std::min(consumer.ceiling, 1000.0 * static_cast<double>(consumer.cores.count()));
  if (consumer.report != nullptr && consumer.report->enforced.cpuLimit) {
    consumer.ceiling = std::min(consumer.ceiling, static_cast<double>(consumer.report->enforced.cpuLimit->value));
  }
}

/// Splits by weight. Those that reach their ceiling come first, so that what they leave goes to the others.
void divide(CpuConsumer& consumer, double millicores) {
  if (consumer.report != nullptr && consumer.ceiling > 0) {
    consumer.report->cpuContended = Millicores(std::llround(millicores));
  }
  std::ranges::sort(consumer.children, {}, [](const CpuConsumer* child) { return child->ceiling / child->weight; });
  double weights = 0;
  for (const CpuConsumer* child : consumer.children) weights += child->weight;
  for (CpuConsumer* child : consumer.children) {
    const double part = std::min(child->ceiling, millicores * child->weight / weights);
    divide(*child, part);
    millicores -= part;
    weights -= child->weight;
  }
}

}  // namespace

void predictContention(std::vector<CgroupReport>& cgroups, const std::vector<CoreSet>& cores, Millicores capacity) {
  // Under gVisor, the sandbox runs the processes of all the pod's containers.
  std::set<std::string_view> sandboxedPods;
  for (const CgroupReport& cgroup : cgroups) {
    if (!cgroup.gone && isPlaceholder(cgroup)) sandboxedPods.insert(cgroup.podUid);
  }

  ByName<CpuConsumer> consumers{{"/", {}}};
  for (size_t i = 0; i < cgroups.size(); ++i) {
    CgroupReport& cgroup = cgroups[i];
    const auto weight = cgroup.enforced.cpuShares ? cgroup.enforced.cpuShares : cgroup.enforced.cpuWeight;
    if (!weight || cgroup.gone) continue;  // The CPU controller doesn't know it.
    std::string parent = parentOf(cgroup.path);
    while (!consumers.contains(parent)) parent = parentOf(parent);
    CpuConsumer& consumer = consumers[cgroup.path.string()];
    const bool isPause = cgroup.kind == CgroupKind::Sandbox && !sandboxedPods.contains(cgroup.podUid);
    consumer = {.report = &cgroup,
                .cores = cores[i],
                .weight = std::max(static_cast<double>(*weight), 1.0),
                .populated = cgroup.populated.value_or(true),
                .sleeps = isPause || cgroup.kind == CgroupKind::Kubepods};
    consumers[parent].children.push_back(&consumer);
  }
  CpuConsumer& root = consumers["/"];
  findCeiling(root, {}, static_cast<double>(capacity.value));
  divide(root, std::min(root.ceiling, static_cast<double>(capacity.value)));
}

}  // namespace allot::cgroup
