#include "core/placement/what_if.h"

#include <algorithm>
#include <functional>

#include "core/placement/drain.h"
#include "core/placement/node_template.h"
#include "shared/base/error.h"

namespace allot {
namespace {

void applyObjects(Snapshot& snapshot, const Scenario& scenario) {
  for (const std::shared_ptr<Object>& object : scenario.objects) {
    Meta& meta = object->meta;
    if (const ObjectPtr replaced = snapshot.kindNamed(meta.kind).findAny(meta.ns, meta.name)) {
      meta.created = replaced->meta.created;
    }
  }
  snapshot.putObjects({scenario.objects.begin(), scenario.objects.end()});
}

void applyNodes(Snapshot& snapshot, const Scenario& scenario) {
  if (scenario.nodes.empty()) return;
  ByName<NodePtr> nodes = snapshot.nodes();
  for (const NodePtr& node : scenario.nodes) {
    if (node->name != scenario.like) nodes[node->name] = node;
  }
  snapshot.setNodes(std::move(nodes));
}

void cordon(Snapshot& snapshot, const std::vector<std::string>& names) {
  ByName<NodePtr> nodes = snapshot.nodes();
  for (const std::string& name : names) {
    auto cordoned = std::make_shared<Node>(*nodes.at(name));
    cordoned->unschedulable = true;
    // The node is to be emptied, so even a pod that tolerates the cordon must not come back to it.
    cordoned->allocatable[std::string(kPods)] = Amount();
    nodes[name] = std::move(cordoned);
  }
  snapshot.setNodes(std::move(nodes));
}

std::vector<const Pod*> pendingPodsOf(const Snapshot& snapshot) {
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->active() && pod->node.empty() && !pod->isDaemonOrStatic()) pods.push_back(pod.get());
  }
  return pods;
}

const Node& nodeToCopy(const Snapshot& snapshot, const Scenario& scenario) {
  const Node* found = snapshot.node(scenario.like);
  for (const NodePtr& node : scenario.nodes) {
    if (node->name == scenario.like) found = node.get();
  }
  if (found == nullptr) fail(Fault::NotFound, "like: there is no node {}", quote(scenario.like));
  return *found;
}

int64_t countPending(const std::vector<Placement>& placements) {
  int64_t pending = 0;
  for (const Placement& placement : placements) pending += std::ssize(placement.pending);
  return pending;
}

/// The fewest added nodes with which no pod is Pending. It doubles the number until it is enough, and then bisects.
std::optional<int64_t> fewestNodes(const std::function<int64_t(int64_t)>& pendingWith) {
  // It can't help to add more nodes than there are Pending pods.
  const int64_t limit = std::min(pendingWith(0), kMaxAddedNodes);
  if (limit == 0) return 0;
  int64_t tooFew = 0;
  int64_t enough = 1;
  while (pendingWith(enough) > 0) {
    if (enough == limit) return std::nullopt;
    tooFew = enough;
    enough = std::min(2 * enough, limit);
  }
  while (enough - tooFew > 1) {
    const int64_t middle = (tooFew + enough) / 2;
    if (pendingWith(middle) > 0) {
      tooFew = middle;
    } else {
      enough = middle;
    }
  }
  return enough;
}

}  // namespace

Outcome whatIf(const Snapshot& snapshot, const Scenario& scenario) {
  Outcome outcome;
  Snapshot changed = snapshot;
  applyObjects(changed, scenario);
  applyNodes(changed, scenario);
  std::vector<const Pod*> displaced;
  if (!scenario.drain.empty()) {
    outcome.drained = nodesToDrain(changed, scenario.drain);
    cordon(changed, outcome.drained);
    displaced = evictedFrom(changed, outcome.drained);
  } else if (scenario.workloads.empty()) {
    displaced = pendingPodsOf(changed);
  }

  Simulation simulation(changed, outcome.gaps, scenario.options.strategy);
  const auto planPods = [&] {
    return plan(changed, simulation, displaced, scenario.workloads, scenario.options, outcome.gaps);
  };
  if (scenario.like.empty()) {
    outcome.placements = planPods();
  } else {
    NodeTemplate newNodes(changed, nodeToCopy(snapshot, scenario));
    const auto pendingWith = [&](int64_t count) {
      Simulation::Checkpoint before(simulation);
      newNodes.addTo(simulation, count);
      const int64_t pending = countPending(planPods());
      before.rollback();
      return pending;
    };
    if (!scenario.options.max) outcome.nodesNeeded = fewestNodes(pendingWith);
    outcome.added = newNodes.addTo(simulation, scenario.addNodes.value_or(outcome.nodesNeeded.value_or(0)));
    outcome.placements = planPods();
  }
  if (!outcome.drained.empty()) outcome.blockers = drainBlockers(changed, outcome.gaps, displaced, outcome.placements);
  return outcome;
}

}  // namespace allot
