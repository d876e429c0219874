#include "core/placement/what_if.h"

#include <functional>
#include <set>

#include "core/placement/drain.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// One pod of each DaemonSet, no longer pinned to its node.
std::vector<Pod> daemonsOf(const Snapshot& snapshot) {
  std::vector<Pod> daemons;
  std::set<std::string> seen;
  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->owner.kind != "DaemonSet" || !pod->active() || !seen.insert(pod->ns + "/" + pod->owner.name).second)
      continue;
    auto constraints = std::make_shared<Constraints>(*pod->constraints);
    for (NodeSelectorTerm& term : constraints->nodeAffinity) term.fields.clear();
    std::erase_if(constraints->nodeAffinity, [](const NodeSelectorTerm& term) { return term.labels.empty(); });
    daemons.emplace_back(*pod).constraints = std::move(constraints);
  }
  return daemons;
}

/// With `count` fresh nodes like `pattern`, each running the DaemonSets that it would.
Snapshot withNodes(Snapshot snapshot, const Node& pattern, int64_t count, std::vector<std::string>& names) {
  if (count == 0) return snapshot;
  ByName<NodePtr> nodes = snapshot.nodes();
  std::vector<PodPtr> pods = snapshot.pods();
  const auto known = std::ssize(pods);
  const std::vector<Pod> daemons = daemonsOf(snapshot);
  for (int64_t i = 1; i <= count; ++i) {
    auto node = std::make_shared<Node>(pattern);
    node->name = node->labels["kubernetes.io/hostname"] = names.emplace_back(fmt::format("{}-new-{}", pattern.name, i));
    node->unschedulable = false;
    std::erase_if(node->taints, [](const Taint& taint) {
      return taint.key.starts_with("node.kubernetes.io/") || contains(taint.key, "ClusterAutoscaler");
    });
    for (const Pod& daemon : daemons) {
      if (!runsDaemon(*daemon.constraints, *node)) continue;
      auto pod = std::make_shared<Pod>(daemon);
      pod->name = daemon.owner.name + "-" + node->name;
      pod->node = node->name;
      pods.push_back(std::move(pod));
    }
    nodes[names.back()] = std::move(node);
  }
  const auto byKey = [](const PodPtr& a, const PodPtr& b) {
    return a->ns == b->ns ? a->name < b->name : a->key() < b->key();
  };
  std::sort(pods.begin() + known, pods.end(), byKey);
  std::inplace_merge(pods.begin(), pods.begin() + known, pods.end(), byKey);
  snapshot.setNodes(std::move(nodes));
  snapshot.setPods(std::move(pods));
  return snapshot;
}

/// The cluster with the scenario's own nodes and rules, and the nodes to drain cordoned.
Snapshot stage(Snapshot snapshot, const Scenario& scenario, Outcome& outcome) {
  for (const std::shared_ptr<Object>& object : scenario.objects) {
    const Meta& meta = object->meta;
    if (const ObjectPtr known = snapshot.kindNamed(meta.kind).findAny(meta.ns, meta.name))
      object->meta.created = known->meta.created;
  }
  snapshot.putObjects({scenario.objects.begin(), scenario.objects.end()});
  if (scenario.nodes.empty() && scenario.drain.empty()) return snapshot;
  auto nodes = std::make_shared<ByName<NodePtr>>(snapshot.nodes());
  snapshot.nodeIndex = nodes;
  for (const NodePtr& node : scenario.nodes) {
    if (node->name != scenario.like) (*nodes)[node->name] = node;
  }
  if (!scenario.drain.empty()) outcome.drained = nodesToDrain(snapshot, scenario.drain);
  for (const auto& name : outcome.drained) {
    auto cordoned = std::make_shared<Node>(*(*nodes)[name]);
    cordoned->unschedulable = true;
    cordoned->allocatable[std::string(kPods)] = Amount();  // Not even for a pod that tolerates the cordon.
    (*nodes)[name] = std::move(cordoned);
  }
  return snapshot;
}

int64_t pendingIn(const std::vector<Placement>& placements) {
  int64_t pending = 0;
  for (const Placement& placement : placements) pending += std::ssize(placement.pending);
  return pending;
}

/// Doubles, then halves. More nodes than pending pods can't help.
std::optional<int64_t> fewestNodes(const std::function<int64_t(int64_t)>& pendingWith) {
  const int64_t most = std::min(pendingWith(0), kMaxAddedNodes);
  if (most == 0) return 0;
  int64_t tooFew = 0, enough = 1;
  for (; pendingWith(enough) > 0; enough = std::min(2 * enough, most)) {
    if (enough == most) return std::nullopt;
    tooFew = enough;
  }
  while (enough - tooFew > 1) {
    const int64_t middle = (tooFew + enough) / 2;
    (pendingWith(middle) > 0 ? tooFew : enough) = middle;
  }
  return enough;
}

}  // namespace

Outcome whatIf(const Snapshot& snapshot, const Scenario& scenario) {
  Outcome outcome;
  const Snapshot staged = stage(snapshot, scenario, outcome);
  std::vector<const Pod*> displaced = evictedFrom(staged, outcome.drained);
  if (scenario.workloads.empty() && scenario.drain.empty()) {
    for (const PodPtr& pod : staged.pods()) {
      if (pod->active() && pod->node.empty() && !pod->isDaemonOrStatic()) displaced.push_back(pod.get());
    }
  }
  const Node* pattern = snapshot.node(scenario.like);
  for (const NodePtr& node : scenario.nodes) pattern = node->name == scenario.like ? node.get() : pattern;
  if (!scenario.like.empty() && pattern == nullptr)
    fail(Fault::NotFound, "like: there is no node {}", quote(scenario.like));

  const auto planWith = [&](int64_t count, std::vector<std::string>& names) {
    return plan(pattern == nullptr ? staged : withNodes(staged, *pattern, count, names), displaced, scenario.workloads,
                scenario.options, outcome.gaps);
  };
  if (pattern != nullptr && !scenario.options.max) {
    outcome.nodesNeeded = fewestNodes([&](int64_t count) {
      std::vector<std::string> names;
      return pendingIn(planWith(count, names));
    });
  }
  outcome.placements = planWith(scenario.addNodes.value_or(outcome.nodesNeeded.value_or(0)), outcome.added);
  if (!outcome.drained.empty()) outcome.blockers = drainBlockers(staged, outcome.gaps, displaced, outcome.placements);
  return outcome;
}

}  // namespace allot
