#include "core/placement/why/explainer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/model/kinds/domain_list.h"
#include "core/model/notice_codes.h"
#include "core/placement/advice/advice.h"
#include "core/placement/advice/culprits.h"
#include "core/placement/advice/node_labels.h"
#include "core/scheduler/preemption.h"

namespace allot {
namespace {

/// The first scheduling gate that is not Allot's own, or null.
const std::string* foreignGateOf(const Pod& pod) {
  for (const std::string& gate : pod.scheduling.gates) {
    if (gate != kSchedulingGateName) return &gate;
  }
  return nullptr;
}

void addGates(const Pod& pod, Explanation& explanation) {
  const bool hasNoWayOn = explanation.cause && explanation.change.empty();
  for (const std::string& gate : pod.scheduling.gates) {
    if (gate == kSchedulingGateName) {
      explanation.notes.push_back(
          {notice::kSchedulingGate, std::nullopt,
           "Allot's gate holds it until an aggregator with --enforce placement, or `allot release`, lifts that"});
      continue;
    }
    explanation.notes.push_back({notice::kSchedulingGate, std::nullopt, "the scheduling gate " + gate + " holds it"});
    explanation.addOwnDetail("No scheduler looks at it while it has the scheduling gate " + gate + ".");
    if (hasNoWayOn) continue;
    explanation.change +=
        fmt::format("{}have the owner of the gate {} lift it", explanation.change.empty() ? "" : "; and ", gate);
  }
  if (const std::string* gate = foreignGateOf(pod)) {
    explanation.cause = Reason(reason::kGated, *gate, "the scheduling gate " + *gate + " holds it");
  }
}

void setAvailability(Explanation::Availability availability, Explanation& explanation) {
  explanation.summary = availability.text();
  explanation.availability = std::move(availability);
}

bool isAboutWholePod(const Reasons& reasons) { return !reasons.empty() && reasons.begin()->second == 0; }

/// A reason that is about the whole pod, or else the first obstacle on the nearest node.
Reason mainCause(const Reasons& summary, const Constraints& constraints, const Node* nearest,
                 const std::vector<RankedNode>& nodes) {
  if (nearest == nullptr || isAboutWholePod(summary)) return summary.begin()->first;
  Reason cause = nodes.front().obstacles.front().reason;
  if (cause.code == reason::kNodeAffinity) cause.subject = formatSelector(unmetRequirements(constraints, *nearest));
  return cause;
}

bool couldComeFromOtherPod(const Reason& why, const Pod& pod, const Node& node) {
  constexpr std::array kAboutOtherPods{reason::kHostPort,       reason::kPodAntiAffinity, reason::kExistingAntiAffinity,
                                       reason::kTopologySpread, reason::kDiskConflict,    reason::kVolumeLimit};
  if (why.code != reason::kInsufficient) return std::ranges::count(kAboutOtherPods, why.code) > 0;
  return amountIn(pod.effective->requests, why.subject) <= amountIn(node.allocatable, why.subject);
}

std::string sentenceOnCulprits(const Reason& why, const std::string& node, const std::vector<const Pod*>& pods) {
  const std::string names = namesOfPods(pods);
  if (why.code == reason::kHostPort) return fmt::format("On {}, a host port that it needs is held by {}.", node, names);
  if (why.code == reason::kPodAntiAffinity) {
    return fmt::format("Its anti-affinity to {} keeps it off {}.", names, node);
  }
  return fmt::format("The anti-affinity of {} keeps it off {}.", names, node);
}

}  // namespace

std::string pinnedNodeOf(const Pod& pod) {
  const std::vector<NodeSelectorTerm>& terms = pod.constraints->nodeAffinity;
  if (pod.owner.kind != "DaemonSet" || terms.empty() || terms.front().fields.empty()) return "";
  const Requirement& name = terms.front().fields.front();
  return name.op == Requirement::Operator::In && name.values.size() == 1 ? name.values.front() : "";
}

Explainer::Explainer(const Snapshot& snapshot)
    : snapshot_(snapshot),
      simulation_(snapshot, gaps_),
      scheduler_(snapshot, gaps_, simulation_),
      commonGaps_(gaps_),
      domains_(domainsOf(snapshot)) {}

/// A pod that its policy has yet to place is tried in the subset that it would get. Any other is tried as it is.
Explainer::Attempt Explainer::begin(const Pod& pod) {
  gaps_ = commonGaps_;
  Attempt attempt{.assumed = scheduler_.placeOf(pod)};
  scheduler_.forget(pod);
  const bool awaitsPolicy = (pod.gated() || pod.uid.empty()) && scheduler_.policyFor(pod) != nullptr;
  if (awaitsPolicy) attempt.decision = scheduler_.decide(pod);
  attempt.constraints = scheduler_.constraintsFor(pod, attempt.decision.chosenSubset());
  return attempt;
}

std::optional<Explainer::Room> Explainer::roomByPreemption(const PodToPlace& pod) {
  if (const std::optional<NodeId> node = simulation_.cluster().find(pod.pod.scheduling.nominatedNode)) {
    Room room{*node, simulation_.cluster().podsOn(*node), true};
    std::erase_if(room.victims, [&](const Pod* it) { return !it->terminating || it->priority >= pod.pod.priority; });
    Simulation::Checkpoint before(simulation_);
    for (const Pod* victim : room.victims) simulation_.evict(*victim, *node);
    const bool fits = simulation_.fits(pod, *node);
    before.rollback();
    if (fits) return room;
  }
  std::optional<Preemption> preemption = findPreemption(snapshot_, simulation_, pod, gaps_);
  if (!preemption) return std::nullopt;
  return Room{preemption->node, std::move(preemption->victims)};
}

void Explainer::addPreemption(const Room& room, Explanation& explanation) const {
  const std::string& node = simulation_.cluster().node(room.node).name;
  for (const Pod* victim : room.victims) explanation.victims.push_back({victim->ns, victim->name, node});
  const std::string names = namesOfPods(room.victims);
  explanation.details.push_back(
      room.victimsAreLeaving
          ? fmt::format("It is nominated for {}, and waits there until preemption has removed {}.", node, names)
          : fmt::format("It would preempt {} on {}.", names, node));
}

void Explainer::addAdvice(const PodToPlace& pod, std::vector<RankedNode>& nodes, Explanation& explanation) {
  if (nodes.empty()) {
    explanation.change = "add a node";
    return;
  }
  // What the trials read has no bearing on the verdict.
  const Gaps before = gaps_;
  const std::optional<Advice> advice = advise(snapshot_, simulation_, pod, nodes);
  gaps_ = before;
  if (!advice) return;
  explanation.change = describeAdvice(*advice, simulation_.cluster());
  if (advice->steps.empty()) return;
  const auto advised = std::ranges::find(nodes, advice->node, &RankedNode::id);
  if (advised != nodes.end()) std::rotate(nodes.begin(), advised, advised + 1);
}

void Explainer::addNodes(const PodToPlace& pod, std::vector<RankedNode> nodes, Explanation& explanation) const {
  Culprits culprits(simulation_.cluster(), pod);
  explanation.nodes.reserve(nodes.size());
  for (RankedNode& ranked : nodes) {
    const bool explainsCause = explanation.cause && explanation.nodes.empty();
    Explanation::OnNode& node = explanation.nodes.emplace_back();
    node.node = simulation_.cluster().node(ranked.id).name;
    node.obstacles = std::move(ranked.obstacles);
    for (const Obstacle& obstacle : node.obstacles) {
      const std::vector<const Pod*> pods = culprits.behind(obstacle.reason, ranked.id);
      if (explainsCause && !pods.empty()) {
        explanation.details.push_back(sentenceOnCulprits(obstacle.reason, node.node, pods));
      }
      for (const Pod* other : pods) {
        if (std::ranges::count(node.blockedBy, other->key()) == 0) node.blockedBy.push_back(other->key());
      }
    }

    const auto couldBeOfNominee = [&](const Obstacle& obstacle) {
      return couldComeFromOtherPod(obstacle.reason, pod.pod, simulation_.cluster().node(ranked.id));
    };
    if (std::ranges::none_of(node.obstacles, couldBeOfNominee)) continue;
    std::vector<const Pod*> ahead = simulation_.nomineesOn(ranked.id);
    std::erase_if(ahead, [&](const Pod* other) { return other == &pod.pod || other->priority < pod.pod.priority; });
    for (const Pod* other : ahead) node.heldFor.push_back(other->key());
    if (explainsCause && !ahead.empty()) {
      explanation.details.push_back(
          fmt::format("Room on {} is held for the nominated pod {}.", node.node, namesOfPods(ahead)));
    }
  }
}

void Explainer::explainNodes(const PodToPlace& pod, bool mayBePlaced, Depth depth, Explanation& explanation) {
  const ClusterState& cluster = simulation_.cluster();
  // A DaemonSet may have a Pending pod for each node, and to ask all nodes about each would be quadratic.
  const std::optional<NodeId> only = depth == Depth::Nodes ? std::nullopt : cluster.find(pinnedNodeOf(pod.pod));
  const Diagnosis diagnosis = only ? simulation_.diagnose(pod, *only) : simulation_.diagnose(pod);
  const Reasons reasons = diagnosis.summary();
  if (mayBePlaced && depth == Depth::Cause && isAboutWholePod(reasons)) {
    // No node is nearer than another, and each of thousands of pods may have a claim of its own.
    setAvailability({0, std::ssize(diagnosis.nodes()), reasons}, explanation);
    explanation.cause = reasons.begin()->first;
    return;
  }
  std::vector<RankedNode> nodes = nearestFirst(pod.pod, diagnosis);

  if (mayBePlaced) {
    const auto feasible = std::ranges::count_if(nodes, [](const RankedNode& it) { return it.obstacles.empty(); });
    setAvailability({feasible, std::ssize(nodes), reasons}, explanation);
    if (only)
      explanation.details.push_back("Only " + cluster.node(*only).name + " is tried, since it is made for that node.");
    if (feasible > 0) {
      // Some plugins note their gaps only once they know the final set of nodes.
      simulation_.feasibleNodes(pod);
    } else if (const std::optional<Room> room = roomByPreemption(pod)) {
      addPreemption(*room, explanation);
    } else {
      const Node* nearest = nodes.empty() ? nullptr : &cluster.node(nodes.front().id);
      explanation.cause = mainCause(reasons, *pod.constraints, nearest, nodes);
      if (depth != Depth::Cause) addAdvice(pod, nodes, explanation);
    }
  }
  if (depth == Depth::Cause) return;
  if (depth == Depth::Advice && nodes.size() > 1) nodes.resize(1);
  addNodes(pod, std::move(nodes), explanation);
}

void Explainer::addSchedulerGaps(const Pod& pod, Explanation& explanation) {
  const std::string& name = pod.constraints->schedulerName;
  if (!simulation_.hasProfile(name) && !anyServes(domains_, name)) {
    gaps_.note({notice::kUnknownScheduler, std::nullopt, "nobody is known to serve its scheduler name " + name});
    if (!explanation.cause && !pod.scheduling.seenByScheduler && pod.scheduling.gates.empty()) {
      explanation.change = "start that scheduler, or drop its schedulerName";
    }
    return;
  }
  if (explanation.cause || !pod.scheduling.unschedulable || !pod.scheduling.nominatedNode.empty()) return;
  // A scheduler tries again within seconds of a change that could help, so it may know of something that Allot doesn't.
  // In files, its word may well be older than the rest.
  Notice disagreement{notice::kNotModelled, pod.ref(),
                      "Allot finds room for it, but its scheduler last found none: " + *pod.scheduling.unschedulable};
  if (snapshot_.origin == Origin::Cluster) {
    gaps_.note(std::move(disagreement));
  } else {
    explanation.notes.push_back(std::move(disagreement));
  }
}

Explanation Explainer::explain(const Pod& pod, Depth depth) {
  const Attempt attempt = begin(pod);
  const Decision& decision = attempt.decision;
  Explanation explanation;
  explanation.subset = !decision.subset && attempt.assumed ? attempt.assumed->subsetName() : decision.subsetName();
  explainNodes({pod, attempt.constraints}, !attempt.hasNoSubset(), depth, explanation);
  if (attempt.hasNoSubset()) {
    const std::string& policy = decision.policy->meta.name;
    explanation.cause = Reason(reason::kPolicyFull, policy, "no subset of ResourcePolicy " + policy + " may take it");
    explanation.summary =
        fmt::format("No subset of ResourcePolicy {} may take it: {}.", policy, join(decision.steps, "; "));
    explanation.change = "raise a subset's bound, add a subset, or give the waiting pods a node";
  }
  addSchedulerGaps(pod, explanation);
  addGates(pod, explanation);
  explanation.gaps = gaps_;
  if (attempt.assumed) scheduler_.assume(pod, *attempt.assumed);
  return explanation;
}

std::optional<Explanation> Explainer::place(const Pod& pod) {
  if (foreignGateOf(pod) != nullptr) return std::nullopt;
  const Attempt attempt = begin(pod);
  const PodToPlace toPlace(pod, attempt.constraints);
  std::optional<Room> room;
  if (!attempt.hasNoSubset()) {
    std::optional<NodeId> node = simulation_.cluster().find(pinnedNodeOf(pod));
    if (!node) {
      node = simulation_.selectNode(toPlace);
    } else if (!simulation_.fits(toPlace, *node)) {
      node.reset();
    }
    room = node ? Room{*node} : roomByPreemption(toPlace);
  }
  if (!room) {
    if (attempt.assumed) scheduler_.assume(pod, *attempt.assumed);
    return std::nullopt;
  }

  Explanation explanation{.summary = "There is room for it on " + simulation_.cluster().node(room->node).name + "."};
  if (!room->victims.empty()) addPreemption(*room, explanation);
  addSchedulerGaps(pod, explanation);
  addGates(pod, explanation);
  explanation.gaps = gaps_;

  Decision decision = attempt.decision.policy == nullptr && attempt.assumed ? *attempt.assumed : attempt.decision;
  // The nomination of a pod that waits for its victims keeps its room already.
  decision.node = room->victimsAreLeaving ? std::nullopt : std::optional(room->node);
  if (decision.node) {
    for (const Pod* victim : room->victims) scheduler_.forget(*victim);
  }
  scheduler_.assume(pod, decision);
  return explanation;
}

}  // namespace allot
