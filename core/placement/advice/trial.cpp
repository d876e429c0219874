#include "core/placement/advice/trial.h"

#include <algorithm>

#include "core/admission/admit.h"
#include "core/admission/quantities.h"
#include "core/placement/advice/taints.h"
#include "core/placement/split.h"

namespace allot {
namespace {

Toleration tolerationOf(const Taint& taint) { return {taint.key, "Equal", taint.value, taint.effect}; }

/// Whether an operator could take it off its node.
bool canLeave(const Pod& pod) { return !pod.isDaemonOrStatic() && !pod.terminating; }

PodResourceSpec specOf(const std::vector<Container>& containers) {
  PodResourceSpec spec;
  for (const Container& container : containers) spec.containers.push_back(containerSpecOf(container));
  return spec;
}

/// Where the LimitRanges can't be read, nobody knows, and the answer is no.
bool isWithinLimitRanges(const Snapshot& snapshot, Pod pod, PodResourceSpec resources) {
  pod.effective = nullptr;
  Gaps gaps;
  const AdmittedPod admitted = admit({std::move(pod), std::move(resources)}, snapshot, gaps);
  return !gaps.lacks("LimitRange") && std::ranges::count(admitted.refusals, reason::kLimitRange, &Reason::code) == 0;
}

}  // namespace

Trial::Trial(const Snapshot& snapshot, Simulation& simulation, const PodToPlace& pod, NodeId node)
    : snapshot_(snapshot), simulation_(simulation), pod_(pod.pod), node_(node), before_(simulation) {
  pod_.constraints = pod.constraints;
}

bool Trial::apply(const ProposedChange& change) {
  return std::visit([this](const auto& it) { return this->make(it); }, change);
}

std::vector<Obstacle> Trial::obstacles() {
  std::vector<Obstacle> left = std::move(simulation_.diagnose(pod_, node_).obstacles().front());
  std::erase_if(left, [&](const Obstacle& obstacle) { return lifted_.contains(obstacle.reason); });
  return left;
}

Constraints& Trial::ownConstraints() {
  const auto copy = std::make_shared<Constraints>(*pod_.constraints);
  pod_.constraints = copy;
  return *copy;
}

void Trial::discount(const std::string& resource, Amount amount) {
  const auto effective = std::make_shared<EffectiveRequests>(*pod_.effective);
  effective->requests[resource] = effective->requests[resource] - amount;
  pod_.effective = effective;
}

bool Trial::make(const change::LowerRequest& it) {
  std::vector<Container> containers = pod_.effective->containers;
  const Amount before = amountIn(effectiveRequestsOf(specOf(containers)).requests, it.resource);
  Container& container = *std::ranges::find(containers, it.container, &Container::name);
  container.requests[it.resource] = it.to;
  const bool limitMustFollow = isExtendedResource(it.resource) || it.resource.starts_with("hugepages-");
  if (limitMustFollow) container.limits[it.resource] = it.to;

  const PodResourceSpec lowered = specOf(containers);
  if (!isWithinLimitRanges(snapshot_, pod_, lowered)) return false;
  // The pod's own total also has its overhead, so only the difference is taken from the containers.
  discount(it.resource, before - amountIn(effectiveRequestsOf(lowered).requests, it.resource));
  return true;
}

bool Trial::make(const change::FreeRoom& it) {
  std::vector<const Pod*> pods = simulation_.cluster().podsOn(node_);
  std::erase_if(pods, [](const Pod* other) { return !canLeave(*other); });
  if (it.resource == kPods) {
    if (std::ssize(pods) < it.amount.value) return false;
    std::ranges::sort(pods, {}, [](const Pod* other) { return amountIn(other->effective->requests, kCpu); });
    for (int64_t i = 0; i < it.amount.value; ++i) simulation_.evict(*pods[i], node_);
    return true;
  }
  Amount held;
  for (const Pod* other : pods) held += amountIn(other->effective->requests, it.resource);
  if (held < it.amount) return false;
  // The advice names no pod, so the trial must not gain the ports or the other resources that some pod would free.
  discount(it.resource, it.amount);
  return true;
}

bool Trial::make(const change::Tolerate& it) {
  ownConstraints().tolerations.push_back(tolerationOf(taintInSubject(it.taint)));
  return true;
}

// A trial is about one node, and for the pod a taint that is gone from it is the same as one that it tolerates.
bool Trial::make(const change::Uncordon& /*it*/) {
  ownConstraints().tolerations.push_back(tolerationOf({"node.kubernetes.io/unschedulable", "", "NoSchedule"}));
  return true;
}

bool Trial::make(const change::RepairNode& it) {
  Constraints& constraints = ownConstraints();
  for (const Taint& taint : it.taints) constraints.tolerations.push_back(tolerationOf(taint));
  return true;
}

bool Trial::make(const change::CorrectLabel& it) {
  Constraints& constraints = ownConstraints();
  if (const std::string* value = lookup(constraints.nodeSelector, it.key); value != nullptr && *value == it.value) {
    constraints.nodeSelector.erase(it.key);
    if (!constraints.nodeSelector.emplace(it.rightKey, it.rightValue).second) return false;
  }
  for (NodeSelectorTerm& term : constraints.nodeAffinity) {
    for (Requirement& requirement : term.labels) {
      if (requirement.key != it.key) continue;
      requirement.key = it.rightKey;
      std::ranges::replace(requirement.values, it.value, it.rightValue);
    }
  }
  return true;
}

bool Trial::make(const change::DropRequirements& it) {
  Constraints& constraints = ownConstraints();
  bool termIsEmptied = false;
  for (const Requirement& requirement : it.requirements) {
    if (const std::string* value = lookup(constraints.nodeSelector, requirement.key)) {
      if (requirement.values == std::vector{*value}) constraints.nodeSelector.erase(requirement.key);
    }
    for (NodeSelectorTerm& term : constraints.nodeAffinity) {
      if (std::erase(term.labels, requirement) > 0 && term.labels.empty() && term.fields.empty()) termIsEmptied = true;
    }
  }
  // An empty term would match no node.
  if (termIsEmptied) constraints.nodeAffinity.clear();
  return true;
}

bool Trial::make(const change::UseDefaultScheduler& /*it*/) {
  ownConstraints().schedulerName = kDefaultScheduler;
  return true;
}

bool Trial::make(const change::MovePods& it) {
  for (const Pod* other : it.pods) {
    const std::optional<NodeId> node = simulation_.cluster().find(other->node);
    if (!node || !canLeave(*other) || other->scheduling.controllerKind.empty()) return false;
    simulation_.evict(*other, *node);
  }
  // Their replacements must find a node although the pod has taken their place.
  const Pod& placeholder = madePods_.emplace_back(pod_);
  simulation_.bind(placeholder, node_);
  for (const Pod* other : it.pods) {
    Pod& replacement = madePods_.emplace_back(replacementOf(*other));
    replacement.planned = true;
    const std::optional<NodeId> node = simulation_.selectNode(replacement);
    if (!node) return false;
    simulation_.bind(replacement, *node);
  }
  simulation_.evict(placeholder, node_);
  return true;
}

bool Trial::make(const change::ChangeHostPorts& it) {
  std::erase_if(ownConstraints().hostPorts,
                [&](const HostPort& port) { return std::ranges::count(it.ports, port.port) > 0; });
  return true;
}

bool Trial::make(const change::RelaxSpread& it) {
  std::erase_if(ownConstraints().spread,
                [&](const TopologySpreadConstraint& spread) { return spread.term.topologyKey == it.topologyKey; });
  return true;
}

bool Trial::make(const change::RelaxAffinity& /*it*/) {
  ownConstraints().affinity.clear();
  return true;
}

bool Trial::make(const change::RelaxAntiAffinity& it) {
  std::erase_if(ownConstraints().antiAffinity,
                [&](const PodAffinityTerm& term) { return term.topologyKey == it.topologyKey; });
  return true;
}

bool Trial::make(const change::RelaxAntiAffinityOf& it) {
  for (const Pod* other : it.pods) {
    const std::optional<NodeId> node = simulation_.cluster().find(other->node);
    if (!node) return false;
    // An earlier change may have moved it.
    if (std::ranges::count(simulation_.cluster().podsOn(*node), other) == 0) continue;
    const auto constraints = std::make_shared<Constraints>(*other->constraints);
    constraints->antiAffinity.clear();
    Pod& relaxed = madePods_.emplace_back(*other);
    relaxed.constraints = constraints;
    simulation_.evict(*other, *node);
    simulation_.bind(relaxed, *node);
  }
  return true;
}

bool Trial::make(const change::FollowRemedy& it) {
  lifted_.insert(it.obstacle);
  return true;
}

bool Trial::make(const change::AddNode& it) {
  const ClusterState& cluster = simulation_.cluster();
  const auto node = std::make_shared<Node>(cluster.node(node_));
  while (cluster.find(node->name)) node->name += "-new";
  node->unschedulable = false;
  std::erase_if(node->taints,
                [&](const Taint& taint) { return !it.isAlike || purposeOf(taint) != TaintPurpose::Dedication; });
  for (const auto& [key, value] : it.labels) node->labels[key] = value;
  node->labels["kubernetes.io/hostname"] = node->name;
  for (const auto& [resource, amount] : it.room) node->allocatable[resource] += amount;

  const std::vector<const Pod*> residents = cluster.podsOn(node_);
  node_ = simulation_.addNode(node);
  for (const Pod* resident : residents) {
    if (!resident->isDaemonOrStatic()) continue;
    Pod& copy = madePods_.emplace_back(*resident);
    copy.node = node->name;
    copy.planned = true;
    simulation_.bind(copy, node_);
  }
  return true;
}

}  // namespace allot
