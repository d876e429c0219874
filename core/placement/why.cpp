#include "core/placement/why.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/kinds/domain_list.h"
#include "core/model/notice_codes.h"
#include "core/placement/caveats.h"
#include "core/placement/policy_scheduler.h"

namespace allot {
namespace {

/// How far a node is from fitting. A resource that it partly has weighs the share of the request that is missing, and
/// one that it has none of weighs 1.5. Any other obstacle takes one whole change, and weighs 1.
double distanceOf(const Pod& pod, const Obstacle& obstacle) {
  if (obstacle.reason.code != reason::kInsufficient) return 1;
  const Amount request = amountIn(pod.effective->requests, obstacle.reason.subject);
  if (request == Amount()) return 1;  // The node has too many pods.
  return obstacle.missing < request ? obstacle.missing / request : 1.5;
}

std::vector<Explanation::OnNode> nearestFirst(const ClusterState& cluster, const Pod& pod, const Diagnosis& diagnosis) {
  std::vector<std::vector<Obstacle>> obstacles = diagnosis.obstacles();
  std::vector<std::pair<double, size_t>> order;
  for (size_t i = 0; i < obstacles.size(); ++i) {
    double distance = 0;
    for (const Obstacle& obstacle : obstacles[i]) distance += distanceOf(pod, obstacle);
    order.emplace_back(distance, i);
  }
  std::ranges::sort(order);
  std::vector<Explanation::OnNode> nodes;
  nodes.reserve(order.size());
  for (const auto& [distance, i] : order) {
    nodes.push_back({cluster.node(diagnosis.nodes()[i]).name, std::move(obstacles[i])});
  }
  return nodes;
}

std::string remediesFor(const Simulation& simulation, const PodToPlace& pod, const Explanation::OnNode& nearest) {
  const NodeId node = simulation.cluster().find(nearest.node).value();
  std::vector<std::string> remedies;
  for (const Obstacle& obstacle : nearest.obstacles) remedies.push_back(simulation.remedy(pod, node, obstacle));
  remedies.erase(std::unique(remedies.begin(), remedies.end()), remedies.end());
  return join(remedies, "; and ");
}

/// Something other than the nodes holds the pod back.
void holdBack(Explanation& explanation, std::string change) {
  explanation.canRun = false;
  if (explanation.change.empty()) explanation.change = std::move(change);
}

void addNotes(const Snapshot& snapshot, const Pod& pod, Explanation& explanation) {
  const auto note = [&](NoticeCode code, std::string text) {
    explanation.notes.push_back({code, std::nullopt, std::move(text)});
  };
  noteUnmodelled(pod, explanation.notes);
  const auto couldBePreempted = [&](const PodPtr& other) {
    return other->priority < pod.priority && !other->node.empty() && other->active();
  };
  if (!explanation.canRun && std::ranges::any_of(snapshot.pods(), couldBePreempted)) {
    note(notice::kNotModelled, "preemption, which Allot doesn't model, may make room for it");
  }
  if (!pod.scheduling.seenByScheduler && hasUnknownScheduler(domainsOf(snapshot), pod)) {
    note(notice::kUnknownScheduler, "nobody is known to serve its scheduler name " + pod.constraints->schedulerName);
    holdBack(explanation, "start that scheduler, or drop its schedulerName");
  }
  for (const std::string& gate : pod.scheduling.gates) {
    if (gate == kSchedulingGateName) {
      note(notice::kSchedulingGate,
           "Allot's gate holds it until an aggregator with --enforce placement, or `allot release`, lifts that");
    } else {
      note(notice::kSchedulingGate, "the scheduling gate " + gate + " holds it");
      holdBack(explanation, "have the owner of the gate " + gate + " lift it");
    }
  }
}

}  // namespace

Explanation explain(const Snapshot& snapshot, const Pod& pod) {
  if (!pod.node.empty()) {
    return {.canRun = true, .summary = "It is on node " + pod.node + ", so the scheduler is done with it."};
  }
  Explanation explanation;
  Simulation simulation(snapshot, explanation.gaps);
  PolicyScheduler scheduler(snapshot, explanation.gaps, simulation);
  const std::optional<Decision> assumed = scheduler.placeOf(pod);
  scheduler.forget(pod);

  // A pod that its policy has yet to place is tried in the subset that it would get. Any other is tried as it is.
  const bool awaitsPolicy = pod.gated() || pod.uid.empty();
  const Decision decision = awaitsPolicy ? scheduler.decide(pod) : Decision{};
  explanation.subset = !decision.subset && assumed ? assumed->subsetName() : decision.subsetName();
  const ConstraintsPtr constraints = scheduler.constraintsFor(pod, decision.chosenSubset());
  const PodToPlace toPlace(pod, constraints);
  const Diagnosis diagnosis = simulation.diagnose(toPlace);
  explanation.nodes = nearestFirst(simulation.cluster(), pod, diagnosis);

  if (decision.policy != nullptr && !decision.subset) {
    explanation.summary = fmt::format("No subset of ResourcePolicy {} may take it: {}.", decision.policy->meta.name,
                                      join(decision.steps, "; "));
    explanation.change = "raise a subset's bound, add a subset, or give the waiting pods a node";
  } else {
    const size_t feasible = simulation.feasibleNodes(toPlace).size();
    const std::string reasons = formatReasons(diagnosis.summary());
    explanation.canRun = feasible > 0;
    explanation.summary = fmt::format("{}/{} nodes are available{}{}.", feasible, explanation.nodes.size(),
                                      reasons.empty() ? "" : ": ", reasons);
    if (feasible == 0) {
      explanation.change =
          explanation.nodes.empty() ? "add a node" : remediesFor(simulation, toPlace, explanation.nodes.front());
    }
  }
  addNotes(snapshot, pod, explanation);
  return explanation;
}

}  // namespace allot
