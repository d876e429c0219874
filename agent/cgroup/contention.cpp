#include "agent/cgroup/contention.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace allot::cgroup {
namespace {

struct Contender {
  CgroupReport* report = nullptr;
  CoreSet cores;
  double weight = 0;
  double most = 0;  ///< The millicores that it could use.
  std::vector<Contender*> children;
};

/// Works out `most`, and narrows `cores` to those that something inside may run on.
void findCeiling(Contender& contender, const CoreSet& inherited, double capacity) {
  if (contender.cores.none()) contender.cores = inherited;
  // A pause container sleeps, and a QoS class without pods holds nothing.
  const CgroupKind kind = contender.report == nullptr ? CgroupKind::Other : contender.report->kind;
  const bool canBeBusy = contender.children.empty() && kind != CgroupKind::Sandbox && kind != CgroupKind::Kubepods;
  contender.most = canBeBusy ? capacity : 0;
  CoreSet usable;
  bool confined = !contender.children.empty();
  for (Contender* child : contender.children) {
    findCeiling(*child, contender.cores, capacity);
    if (child->most <= 0) continue;
    contender.most += child->most;
    usable |= child->cores;
    confined = confined && child->cores.any();
  }
  if (confined) contender.cores = usable;
  if (contender.cores.any())
    contender.most = std::min(contender.most, 1000.0 * static_cast<double>(contender.cores.count()));
  if (contender.report != nullptr && contender.report->enforced.cpuLimit) {
    contender.most = std::min(contender.most, static_cast<double>(contender.report->enforced.cpuLimit->value));
  }
}

/// Splits by weight. Those that reach their ceiling come first, so that what they leave goes to the others.
void divide(Contender& contender, double millicores) {
  if (contender.report != nullptr && contender.most > 0) {
    contender.report->cpuContended = Millicores(std::llround(millicores));
  }
  std::ranges::sort(contender.children, {}, [](const Contender* child) { return child->most / child->weight; });
  double weights = 0;
  for (const Contender* child : contender.children) weights += child->weight;
  for (Contender* child : contender.children) {
    const double part = std::min(child->most, millicores * child->weight / weights);
    divide(*child, part);
    millicores -= part;
    weights -= child->weight;
  }
}

}  // namespace

void predictContention(std::vector<CgroupReport>& cgroups, const std::vector<CoreSet>& cores, Millicores capacity) {
  ByName<Contender> contenders{{"/", {}}};
  for (size_t i = 0; i < cgroups.size(); ++i) {
    CgroupReport& cgroup = cgroups[i];
    const auto weight = cgroup.enforced.cpuShares ? cgroup.enforced.cpuShares : cgroup.enforced.cpuWeight;
    if (!weight || cgroup.gone) continue;  // The CPU controller doesn't know it.
    std::string parent = parentOf(cgroup.path);
    while (!contenders.contains(parent)) parent = parentOf(parent);
    Contender& contender = contenders[cgroup.path] = {&cgroup, cores[i], std::max(static_cast<double>(*weight), 1.0)};
    contenders[parent].children.push_back(&contender);
  }
  Contender& root = contenders["/"];
  findCeiling(root, {}, static_cast<double>(capacity.value));
  divide(root, std::min(root.most, static_cast<double>(capacity.value)));
}

}  // namespace allot::cgroup
