#include "core/placement/what_if/applied_nodes.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// Empty where the node's new taints evict nothing.
std::string evictionByTaint(const Snapshot& snapshot, const Node& before, const Node& after) {
  for (const Taint& taint : after.taints) {
    if (taint.effect != "NoExecute" || std::ranges::count(before.taints, taint) > 0) continue;
    for (const Pod* pod : snapshot.podsOn(after.name)) {
      if (!pod->active() || pod->isDaemonOrStatic() || !isEvictedBy(pod->constraints->tolerations, taint)) continue;
      return fmt::format("the taint {} would evict the pod {}; to see where its pods would go, ask about a drain",
                         taint.key, pod->key());
    }
  }
  return "";
}

/// Empty where the node keeps the DaemonSet pods that it has, and gets no others.
std::string changeOfDaemons(const std::vector<Pod>& daemons, const Node& before, const Node& after) {
  for (const Pod& daemon : daemons) {
    const Constraints& constraints = *daemon.constraints;
    const bool starts = runsDaemon(constraints, after) && !runsDaemon(constraints, before);
    const bool stops = keepsDaemon(constraints, before) && !keepsDaemon(constraints, after);
    if (!starts && !stops) continue;
    return fmt::format("its new labels or taints would {} a pod of the DaemonSet {}/{}", starts ? "start" : "stop",
                       daemon.ns, daemon.owner.name);
  }
  return "";
}

}  // namespace

void AppliedNodes::apply(Snapshot& snapshot, const std::vector<NodePtr>& nodes, std::span<const Workload> workloads,
                         Gaps& gaps) {
  if (nodes.empty()) return;
  template_.emplace(snapshot, Node(), workloads, gaps);
  ByName<NodePtr> applied;
  for (const NodePtr& node : nodes) applied[node->name] = node;
  ByName<NodePtr> all = snapshot.nodes();
  for (const auto& [name, node] : applied) {
    if (NodePtr before = std::exchange(all[name], node)) {
      updates_.push_back({std::move(before), node});
    } else {
      newNodes_.push_back(name);
    }
  }
  snapshot.setNodes(std::move(all));
}

void AppliedNodes::noteMovedPods(const Snapshot& snapshot, const std::vector<std::string>& drained, Gaps& gaps) const {
  for (const auto& [before, after] : updates_) {
    if (std::ranges::count(drained, after->name) > 0) continue;
    std::string effect = evictionByTaint(snapshot, *before, *after);
    if (effect.empty()) effect = changeOfDaemons(template_->daemons(), *before, *after);
    if (effect.empty()) continue;
    gaps.note(attributedTo({"Node", "", after->name}, {notice::kNotModelled, std::nullopt, std::move(effect)}));
    gaps.doubtNo();
  }
}

void AppliedNodes::fillNewNodes(Simulation& simulation) {
  for (const std::string& name : newNodes_) {
    template_->fill(simulation, simulation.cluster().find(name).value(), addedPods_);
  }
}

}  // namespace allot
