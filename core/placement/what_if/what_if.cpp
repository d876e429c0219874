#include "core/placement/what_if/what_if.h"

#include <algorithm>
#include <iterator>

#include "core/admission/claim_update.h"
#include "core/admission/quota.h"
#include "core/model/kinds/claim.h"
#include "core/model/notice_codes.h"
#include "core/placement/what_if/applied_nodes.h"
#include "core/placement/what_if/drain.h"
#include "core/placement/what_if/node_template.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// Other orders are tried until about this many pods have been placed, within the two bounds below.
constexpr int64_t kPodsInOtherOrders = 1000;
constexpr int64_t kMinOtherOrders = 1;
constexpr int64_t kMaxOtherOrders = 24;

/// Those that the API server would refuse become blockers of `outcome`.
std::vector<AppliedObject> applyObjects(Snapshot& snapshot, const Scenario& scenario, Outcome& outcome) {
  std::vector<AppliedObject> applied;
  std::vector<ObjectPtr> objects;
  std::vector<CountedObject> counted = scenario.unread;
  for (const std::shared_ptr<Object>& object : scenario.objects) {
    Meta& meta = object->meta;
    const ObjectPtr replaced = snapshot.kindNamed(meta.kind).findAny(meta.ns, meta.name);
    if (replaced) {
      if (std::optional<Reason> refusal = refusalOfClaimUpdate(snapshot, *object, *replaced, outcome.gaps)) {
        outcome.blockers.push_back(std::move(*refusal));
        continue;
      }
      meta.created = replaced->meta.created;
      keepBinding(*object, *replaced);
    }
    applied.push_back({objects.emplace_back(asApplied(snapshot, object)), replaced});
    counted.push_back(countedObjectOf(snapshot, applied.back()));
  }
  snapshot.putObjects(objects);
  std::ranges::move(QuotaUsage(snapshot, outcome.gaps).applyAll(std::move(counted)),
                    std::back_inserter(outcome.blockers));
  return applied;
}

std::vector<NodePtr> nodesToApply(const Scenario& scenario) {
  std::vector<NodePtr> nodes = scenario.nodes;
  std::erase_if(nodes, [&](const NodePtr& node) { return std::ranges::count(scenario.like, node->name) > 0; });
  return nodes;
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

const Node& nodeToCopy(const Snapshot& snapshot, const Scenario& scenario, const std::string& name) {
  const Node* found = snapshot.node(name);
  for (const NodePtr& node : scenario.nodes) {
    if (node->name == name) found = node.get();
  }
  if (found == nullptr) fail(Fault::NotFound, "like: there is no node {}", quote(name));
  return *found;
}

int64_t countMissing(const std::vector<Placement>& placements) {
  int64_t missing = 0;
  for (const Placement& placement : placements) missing += placement.missing;
  return missing;
}

int64_t countTried(const std::vector<Placement>& placements) {
  int64_t pods = 0;
  for (const Placement& placement : placements) pods += std::ssize(placement.add) + std::ssize(placement.pending);
  return pods;
}

class WhatIf {
 public:
  WhatIf(const Snapshot& snapshot, const Scenario& scenario) : scenario_(scenario), changed_(snapshot) {
    change_.objects = applyObjects(changed_, scenario, outcome_);
    appliedNodes_.apply(changed_, nodesToApply(scenario), scenario.workloads, outcome_.gaps);
    change_.workloads = scenario.workloads;
    if (!scenario.drain.empty()) {
      change_.drained = outcome_.drained = within("drain", [&] { return nodesCalled(changed_, scenario.drain); });
      cordon(changed_, outcome_.drained);
      change_.displaced = evictedFrom(changed_, outcome_.drained);
    } else if (scenario.workloads.empty() && !scenario.like.empty()) {
      change_.displaced = pendingPodsOf(changed_);
    }
    appliedNodes_.noteMovedPods(changed_, outcome_.drained, outcome_.gaps);
    for (const std::string& name : scenario.like) {
      templates_.emplace_back(changed_, nodeToCopy(snapshot, scenario, name), scenario.workloads, outcome_.gaps);
    }
    // Where either kind would do, fewer large nodes are better than more small ones.
    std::ranges::sort(templates_, {}, [](const NodeTemplate& it) {
      return std::pair(amountIn(it.like().allocatable, kCpu), it.like().name);
    });
  }

  Outcome run() {
    NodeCounts counts(templates_.size());
    if (!templates_.empty() && !scenario_.options.max) counts = findNodesNeeded();
    if (scenario_.addNodes) counts.assign(templates_.size(), *scenario_.addNodes);

    Simulation simulation(changed_, outcome_.gaps, scenario_.options.strategy);
    appliedNodes_.fillNewNodes(simulation);
    outcome_.added = addNodes(simulation, counts);
    Plan result = plan(changed_, simulation, change_, scenario_.options, outcome_.gaps);
    outcome_.placements = std::move(result.placements);
    std::ranges::move(result.refusedObjects, std::back_inserter(outcome_.blockers));
    if (!outcome_.drained.empty()) {
      for (Reason& blocker : drainBlockers(changed_, outcome_.gaps, change_.displaced, outcome_.placements)) {
        outcome_.blockers.push_back(std::move(blocker));
      }
      outcome_.holds = autoscalerHolds(changed_, outcome_.drained);
    }
    if (result.choseAtRandom && outcome_.blockers.empty() && !scenario_.options.max) tryOtherOrders(simulation);
    noteWhereOnlySurgeFails(simulation);
    return std::move(outcome_);
  }

 private:
  std::vector<std::string> addNodes(Simulation& simulation, const NodeCounts& counts) {
    std::vector<std::string> names;
    for (size_t i = 0; i < templates_.size(); ++i) {
      for (std::string& name : templates_[i].addTo(simulation, counts[i])) names.push_back(std::move(name));
    }
    return names;
  }

  NodeCounts findNodesNeeded() {
    Gaps ofTrials;
    Simulation simulation(changed_, ofTrials, scenario_.options.strategy);
    appliedNodes_.fillNewNodes(simulation);
    const std::optional<NodeCounts> counts = fewestNodes(templates_.size(), [&](const NodeCounts& tried) {
      Simulation::Checkpoint before(simulation);
      addNodes(simulation, tried);
      const int64_t missing = countMissing(plan(changed_, simulation, change_, scenario_.options, ofTrials).placements);
      before.rollback();
      return missing;
    });
    if (!counts) return NodeCounts(templates_.size());
    ByName<int64_t>& needed = outcome_.nodesNeeded.emplace();
    for (size_t i = 0; i < templates_.size(); ++i) needed[templates_[i].like().name] = (*counts)[i];
    return *counts;
  }

  /// Plans a variant of the change, and keeps none of its gaps.
  std::vector<Placement> tryVariant(Simulation& simulation, const Change& variant) {
    const Gaps before = outcome_.gaps;
    Plan result = plan(changed_, simulation, variant, scenario_.options, outcome_.gaps);
    outcome_.gaps = before;
    return std::move(result.placements);
  }

  /// An answer that holds only if the cluster happens to choose as the simulation did is no answer.
  void tryOtherOrders(Simulation& simulation) {
    const int64_t pods = countTried(outcome_.placements);
    if (pods == 0) return;
    const bool fits = countMissing(outcome_.placements) == 0;
    Change variant = change_;
    const int64_t orders = std::clamp<int64_t>(kPodsInOtherOrders / pods, kMinOtherOrders, kMaxOtherOrders);
    for (variant.seed = 1; variant.seed <= orders; ++variant.seed) {
      if ((countMissing(tryVariant(simulation, variant)) == 0) == fits) continue;
      outcome_.gaps.note({notice::kDependsOnOrder, std::nullopt,
                          "whether all pods get a node depends on the order in which the cluster happens to delete and "
                          "replace them"});
      outcome_.gaps.doubtNo();
      return;
    }
  }

  void noteWhereOnlySurgeFails(Simulation& simulation) {
    const auto isStuck = [](const Placement& placement) {
      const std::optional<PlannedRollout>& rollout = placement.rollout;
      return rollout && !rollout->complete && rollout->strategy != UpdateStrategy::Type::Recreate;
    };
    if (std::ranges::none_of(outcome_.placements, isStuck)) return;
    Change variant = change_;
    variant.withoutSurge = true;
    const std::vector<Placement> withoutSurge = tryVariant(simulation, variant);
    // The workloads have the same positions in both lists.
    for (size_t i = 0; i < std::min(withoutSurge.size(), outcome_.placements.size()); ++i) {
      if (!isStuck(outcome_.placements[i]) || !withoutSurge[i].fits()) continue;
      outcome_.placements[i].notes.push_back(
          {notice::kSurgeDoesNotFit, std::nullopt,
           "its end state fits, but the surge doesn't: the new pods find no room beside the old ones; raise "
           "maxUnavailable, or make room for the surge"});
    }
  }

  const Scenario& scenario_;
  Snapshot changed_;
  Change change_;
  AppliedNodes appliedNodes_;
  std::vector<NodeTemplate> templates_;
  Outcome outcome_;
};

}  // namespace

bool Outcome::fits() const { return blockers.empty() && std::ranges::all_of(placements, &Placement::fits); }

Outcome whatIf(const Snapshot& snapshot, const Scenario& scenario) { return WhatIf(snapshot, scenario).run(); }

}  // namespace allot
