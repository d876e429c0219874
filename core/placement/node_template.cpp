#include "core/placement/node_template.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/model/kinds/workload.h"

namespace allot {
namespace {

/// The kubelet's default, for a node in a file that doesn't state its own.
constexpr Amount kDefaultMaxPods(110);

/// The DaemonSet controller pins each pod to its node with a `matchFields` requirement.
Pod unpinned(Pod pod) {
  auto constraints = std::make_shared<Constraints>(*pod.constraints);
  for (NodeSelectorTerm& term : constraints->nodeAffinity) term.fields.clear();
  std::erase_if(constraints->nodeAffinity, [](const NodeSelectorTerm& term) { return term.labels.empty(); });
  pod.constraints = std::move(constraints);
  return pod;
}

/// Such a taint is about the state of one machine, and a new one doesn't have it.
bool isTemporary(const Taint& taint) {
  return taint.key.starts_with("node.kubernetes.io/") || contains(taint.key, "ClusterAutoscaler");
}

}  // namespace

NodeTemplate::NodeTemplate(const Snapshot& snapshot, Node like) : like_(std::move(like)) {
  like_.unschedulable = false;
  std::erase_if(like_.taints, isTemporary);
  std::set<std::string> seenDaemonSets;
  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->owner.kind != "DaemonSet" || !pod->active()) continue;
    if (seenDaemonSets.insert(pod->ns + "/" + pod->owner.name).second) daemons_.push_back(unpinned(*pod));
  }
}

std::vector<std::string> NodeTemplate::addTo(Simulation& simulation, int64_t count) {
  addedPods_.clear();
  std::vector<std::string> names;
  for (int64_t number = 1; std::ssize(names) < count; ++number) {
    const std::string name = fmt::format("{}-new-{}", like_.name, number);
    if (simulation.cluster().find(name)) continue;
    names.push_back(name);
    auto node = std::make_shared<Node>(like_);
    node->name = name;
    node->labels["kubernetes.io/hostname"] = name;
    const NodeId id = simulation.addNode(node);
    for (const Pod& daemon : daemons_) {
      if (!runsDaemon(*daemon.constraints, *node)) continue;
      Pod& pod = addedPods_.emplace_back(daemon);
      pod.name = daemon.owner.name + "-" + name;
      pod.node = name;
      simulation.bind(pod, id);
    }
  }
  return names;
}

int64_t podsPerNewNode(const Snapshot& snapshot, const Node& node, const Pod& pod) {
  Amounts free = node.allocatable;
  int64_t copies = free.emplace(kPods, kDefaultMaxPods).first->second.value;
  for (const Pod* resident : snapshot.podsOn(node.name)) {
    if (!resident->isDaemonOrStatic() || resident->finished()) continue;
    for (const auto& [resource, amount] : resident->effective->requests) free[resource] = free[resource] - amount;
    --copies;
  }
  const auto selectsItself = [&](const PodAffinityTerm& term) {
    return term.selector && matches(*term.selector, pod.labels);
  };
  const bool onePerNode =
      !pod.constraints->hostPorts.empty() || std::ranges::any_of(pod.constraints->antiAffinity, selectsItself);
  if (onePerNode) copies = std::min<int64_t>(copies, 1);
  for (const auto& [resource, amount] : pod.effective->requests) {
    if (amount > Amount()) copies = std::min(copies, amountIn(free, resource).value / amount.value);
  }
  return copies;
}

}  // namespace allot
