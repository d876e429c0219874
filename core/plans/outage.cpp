#include "core/plans/outage.h"

#include <fmt/core.h>

#include "core/model/notice_codes.h"
#include "core/placement/what_if/nodes_needed.h"
#include "shared/base/error.h"

namespace allot::plans {
namespace {

constexpr std::string_view kUnreachableTaint = "node.kubernetes.io/unreachable";

ObjectRef workloadOf(const Pod& pod) { return {pod.owner.kind, pod.ns, pod.owner.name}; }

bool isServing(const Pod& pod) { return pod.active() && !pod.node.empty() && pod.scheduling.countsAsReady(); }

/// A pod on a dark node never finishes terminating. A StatefulSet waits for that, and other controllers don't.
bool isReplacedInOutage(const Pod& pod) {
  const Taint taint{std::string(kUnreachableTaint), "", "NoExecute"};
  const bool isEvicted = isEvictedBy(pod.constraints->tolerations, taint);
  return isEvicted && pod.owner.kind != "Pod" && pod.scheduling.controllerKind != "StatefulSet" &&
         pod.owner.kind != "StatefulSet";
}

std::vector<NodeSet> nodeTypesOf(const ClusterState& cluster) {
  std::map<std::tuple<Amount, Amounts, Labels, std::string>, NodeSet, std::greater<>> byType;
  for (const NodeId id : cluster.nodes()) {
    const Node& node = cluster.node(id);
    if (node.unschedulable || node.ready == false) continue;
    Labels labels = node.labels;
    labels.erase("kubernetes.io/hostname");
    std::string taints;
    for (const Taint& taint : node.taints) taints += fmt::format("{}={}:{} ", taint.key, taint.value, taint.effect);
    byType[{amountIn(node.allocatable, kCpu), node.allocatable, std::move(labels), taints}].push_back(id);
  }
  std::vector<NodeSet> types;
  types.reserve(byType.size());
  for (auto& entry : byType) types.push_back(std::move(entry.second));
  return types;
}

/// Whether an empty copy of the node would take the pod.
bool wouldFitCopyOf(Simulation& simulation, const PodToPlace& pod, NodeId node) {
  if (copiesWithin(roomBesideDaemons(simulation.cluster(), node), pod.pod.effective->requests) == 0) return false;
  const auto goesWithOtherPods = [](const Obstacle& obstacle) {
    const std::string& code = obstacle.reason.code;
    const bool isPerHost = obstacle.reason.subject == "kubernetes.io/hostname";
    return code == reason::kInsufficient || code == reason::kHostPort || code == reason::kVolumeLimit ||
           code == reason::kNoDevices || code == reason::kPodAntiAffinity || code == reason::kExistingAntiAffinity ||
           isPerHost;
  };
  return std::ranges::all_of(simulation.diagnose(pod, node).obstacles().front(), goesWithOtherPods);
}

/// Finding a reason takes a look at every node, so it is done once for the alike pods of a workload.
void findReasons(Simulation& simulation, PolicyScheduler& scheduler, std::vector<Replica*> replicas) {
  std::erase_if(replicas, [](const Replica* replica) {
    return replica->state != Replica::State::Pending || !replica->decision.reasons.empty();
  });
  std::ranges::stable_sort(replicas, {},
                           [](const Replica* replica) { return std::tie(replica->pod->ns, replica->pod->owner.name); });
  const Replica* last = nullptr;
  for (Replica* replica : replicas) {
    const Pod& pod = *replica->pod;
    const Subset* subset = replica->decision.chosenSubset();
    const bool isLikeLast = last != nullptr && areAlike(*last->pod, pod) && last->decision.chosenSubset() == subset;
    replica->decision.reasons = isLikeLast
                                    ? last->decision.reasons
                                    : simulation.diagnose({pod, scheduler.constraintsFor(pod, subset)}).summary();
    last = replica;
  }
}

}  // namespace

bool Outage::isSurvived() const {
  return pending.empty() && std::ranges::all_of(workloadsDown, &Harm::recovers) &&
         std::ranges::all_of(budgetsBroken, &Harm::recovers);
}

ByName<NodeSet> nodesByLabel(const ClusterState& cluster, const std::string& label) {
  ByName<NodeSet> byValue;
  for (const NodeId id : cluster.nodes()) {
    const Node& node = cluster.node(id);
    const std::string* value = lookup(node.labels, label);
    // Every real node has this label, but one in a file may not.
    if (value == nullptr && label == "kubernetes.io/hostname") value = &node.name;
    if (value != nullptr) byValue[*value].push_back(id);
  }
  return byValue;
}

OutageSimulator::OutageSimulator(ClusterModel& model)
    : model_(model), budgets_(model.snapshot().all<DisruptionBudget>().seenSoFar()) {
  for (const PodPtr& pod : model.snapshot().pods()) {
    if (isServing(*pod)) ++runningByWorkload_[workloadOf(*pod).key()];
  }
}

/// Returns the replicas of all pods that it has hit: those of the dark nodes, and those that they preempt.
OutageSimulator::Replicas OutageSimulator::goDark(Trial& trial, const NodeSet& dark, Outage& outage) {
  ControlPlane& plane = trial.plane();
  plane.scheduler().omitReasons();
  const std::string taint(kUnreachableTaint);
  Replicas replicas;
  for (const NodeId node : dark) {
    const std::vector<const Pod*> pods = model_.evictableOn(node);
    model_.simulation().setTaints(
        node, withTaints(model_.cluster().node(node), {{taint, "", "NoSchedule"}, {taint, "", "NoExecute"}}));
    for (const Pod* pod : pods) {
      if (pod->node.empty()) continue;
      ++outage.pods;
      if (!isReplacedInOutage(*pod)) {
        outage.notReplaced.push_back(pod);
        continue;
      }
      plane.evict(*replicas.emplace_back(&plane.adopt(*pod)));
      trial.leaveTerminating(*pod, node);
    }
  }
  plane.nodesChanged();

  // The replacements reach the scheduler in any order. Small pods first is the one that packs worst.
  const auto cpuOf = [](const Replica* replica) { return amountIn(replica->pod->effective->requests, kCpu); };
  if (trial.seed() > 0) std::ranges::shuffle(replicas, std::mt19937(trial.seed()));
  if (trial.seed() == 1) std::ranges::stable_sort(replicas, {}, cpuOf);
  if (trial.seed() == 2) std::ranges::stable_sort(replicas, std::greater(), cpuOf);
  for (int64_t movesBefore = -1; std::exchange(movesBefore, plane.moves()) != plane.moves();) {
    plane.start(replicas);
    plane.start(Replicas(plane.victims()));
  }
  model_.addWork(std::ssize(replicas));
  replicas.insert(replicas.end(), plane.victims().begin(), plane.victims().end());
  return replicas;
}

void OutageSimulator::findHarm(const Replicas& replicas, Outage& outage) {
  struct Loss {
    ObjectRef object;
    int64_t atOnce = 0;
    int64_t forGood = 0;
  };
  ByName<Loss> workloads;
  std::map<const DisruptionBudget*, Loss> budgets;
  const auto lose = [&](const Pod& pod, bool isReplaced) {
    if (!isServing(pod)) return;
    std::vector<Loss*> losses{&workloads.try_emplace(workloadOf(pod).key(), Loss{workloadOf(pod)}).first->second};
    for (const DisruptionBudget* budget : budgets_.covering(pod))
      losses.push_back(&budgets.try_emplace(budget, Loss{budget->meta.ref()}).first->second);
    for (Loss* loss : losses) {
      ++loss->atOnce;
      if (!isReplaced) ++loss->forGood;
    }
  };
  for (const Pod* pod : outage.notReplaced) lose(*pod, false);
  for (const Replica* replica : replicas) {
    if (!replica->isExpendable()) lose(*replica->original, replica->running());
  }

  for (const auto& [key, loss] : workloads) {
    const int64_t running = runningByWorkload_.at(key);
    if (loss.atOnce >= running) outage.workloadsDown.push_back({loss.object, loss.forGood < running});
  }
  if (outage.pods > 0) model_.gaps().note(DisruptionBudget::kKind, model_.snapshot().all<DisruptionBudget>().health());
  for (const auto& [budget, loss] : budgets) {
    const auto [entry, isNew] = statuses_.try_emplace(budget);
    if (isNew) entry->second = statusOf(model_.snapshot(), *budget);
    const int64_t spare = std::max(entry->second.disruptionsAllowed,
                                   std::max<int64_t>(entry->second.currentHealthy - entry->second.desiredHealthy, 0));
    if (loss.atOnce > spare) outage.budgetsBroken.push_back({loss.object, loss.forGood <= spare});
  }
  std::ranges::sort(outage.budgetsBroken, {}, [](const Outage::Harm& harm) { return harm.object.key(); });
}

Outage OutageSimulator::simulate(const NodeSet& dark, uint32_t seed, bool withReasons) {
  Trial trial(model_, seed, model_.pending());
  Outage outage{.nodes = std::ssize(dark)};
  const Replicas replicas = goDark(trial, dark, outage);
  if (withReasons) findReasons(model_.simulation(), trial.plane().scheduler(), replicas);
  for (const Replica* replica : replicas) {
    if (replica->waiting() && !replica->isExpendable())
      outage.pending.push_back({replica->original, replica->decision.reasons});
  }
  findHarm(replicas, outage);
  return outage;
}

/// For each pod that stays Pending, the largest type of node that is left and would take it.
std::vector<const NodeTemplate*> OutageSimulator::templatesFor(const NodeSet& dark) {
  constexpr size_t kMaxTemplates = 6;
  if (nodeTypes_.empty()) nodeTypes_ = nodeTypesOf(model_.cluster());
  const std::set<NodeId> isDark(dark.begin(), dark.end());
  std::vector<NodeId> chosen;
  {
    Trial trial(model_, 0, model_.pending());
    Outage unused;
    for (const Replica* replica : goDark(trial, dark, unused)) {
      if (replica->state != Replica::State::Pending) continue;
      const ConstraintsPtr constraints =
          trial.plane().scheduler().constraintsFor(*replica->pod, replica->decision.chosenSubset());
      const auto takesIt = [&](NodeId node) {
        return wouldFitCopyOf(model_.simulation(), {*replica->pod, constraints}, node);
      };
      if (std::ranges::any_of(chosen, takesIt) || chosen.size() == kMaxTemplates) continue;
      for (const NodeSet& type : nodeTypes_) {
        const auto left = std::ranges::find_if(type, [&](NodeId node) { return !isDark.contains(node); });
        if (left == type.end() || !takesIt(*left)) continue;
        chosen.push_back(*left);
        break;
      }
    }
  }
  std::vector<const NodeTemplate*> templates;
  for (const NodeId node : chosen) {
    const Node& like = model_.cluster().node(node);
    if (templates_.empty())
      templates_.try_emplace(node, model_.snapshot(), like, std::span<const Workload>(), model_.gaps());
    templates.push_back(
        &templates_.try_emplace(node, model_.snapshot(), like, templates_.begin()->second).first->second);
  }
  return templates;
}

void OutageSimulator::findNodesNeeded(const NodeSet& dark, Outage& outage) {
  const std::vector<const NodeTemplate*> templates = templatesFor(dark);
  if (templates.empty()) return;
  const auto pendingWith = [&](const NodeCounts& counts) {
    int64_t most = 0;
    for (const uint32_t seed : {0, 1}) {
      Trial trial(model_, seed, model_.pending());
      for (size_t i = 0; i < templates.size(); ++i) {
        for (int64_t added = 0, number = 1; added < counts[i]; ++added) trial.add(*templates[i], number);
      }
      Outage unused;
      const auto isMissed = [](const Replica* replica) { return replica->waiting() && !replica->isExpendable(); };
      most = std::max<int64_t>(most, std::ranges::count_if(goDark(trial, dark, unused), isMissed));
    }
    return most;
  };
  // Often no number helps, as where a hard spread still counts the dark zone. One try shows that.
  if (pendingWith(NodeCounts(templates.size(), std::min(std::ssize(outage.pending), kMaxAddedNodes))) > 0) return;
  const std::optional<NodeCounts> counts = fewestNodes(templates.size(), pendingWith);
  if (!counts || pendingWith(*counts) > 0) return;

  const Prices& prices = model_.prices();
  outage.nodesNeeded.emplace();
  if (!prices.empty()) outage.costOfNodesNeeded = {.currency = std::string(prices.currency())};
  for (size_t i = 0; i < templates.size(); ++i) {
    if ((*counts)[i] == 0) continue;
    outage.nodesNeeded->emplace(templates[i]->like().name, (*counts)[i]);
    if (!prices.empty()) outage.costOfNodesNeeded->addNode(prices, templates[i]->like(), (*counts)[i]);
  }
}

Outage OutageSimulator::judge(const std::string& name, const NodeSet& dark) {
  constexpr uint32_t kMaxOrders = 24;
  Outage outage = simulate(dark, 0);
  outage.name = name;
  outage.gaps = model_.gaps();
  // All outages together are about as much work as a plan that moves every pod.
  const uint32_t orders = std::min(trialsFor(std::ssize(model_.snapshot().pods()), Care::Full), kMaxOrders);
  for (uint32_t seed = 1; seed < orders && outage.pods > 0; ++seed) {
    if (simulate(dark, seed, /*withReasons=*/false).isSurvived() == outage.isSurvived()) continue;
    outage.gaps.note({notice::kDependsOnOrder, std::nullopt,
                      fmt::format("whether all pods of {} get a node depends on the order in which they come", name)});
    outage.gaps.doubtNo();
    break;
  }
  if (outage.pending.empty()) {
    outage.nodesNeeded.emplace();
  } else {
    findNodesNeeded(dark, outage);
  }
  return outage;
}

std::vector<Outage> outages(const Snapshot& snapshot, const std::string& label, const Selector& selector) {
  ClusterModel model(snapshot);
  OutageSimulator simulator(model);
  std::vector<Outage> all;
  for (const auto& [name, nodes] : nodesByLabel(model.cluster(), label)) {
    const auto isSelected = [&](NodeId node) { return matches(selector, model.cluster().node(node).labels); };
    if (std::ranges::any_of(nodes, isSelected)) all.push_back(simulator.judge(name, nodes));
  }
  if (all.empty())
    fail(Fault::NotFound, "by: no {}node has the label {}", selector.empty() ? "" : "selected ", quote(label));
  return all;
}

}  // namespace allot::plans
