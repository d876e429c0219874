#include "core/scheduler/simulation.h"

#include <algorithm>

#include "core/scheduler/plugins/profile.h"

namespace allot {

/// Each kept result holds a list of nodes, so their number is bounded.
static constexpr size_t kMaxStaticResults = 1024;

Simulation::Simulation(const Snapshot& snapshot, Gaps& gaps, Strategy strategy)
    : cluster_(snapshot, gaps), plugins_(makeProfile({snapshot, gaps, cluster_, strategy})) {
  while (staticPlugins_ < plugins_.size() && plugins_[staticPlugins_]->traits().isStatic) ++staticPlugins_;
}

Simulation::StaticResult& Simulation::staticResultFor(const PodToPlace& pod) {
  const StaticKey key(pod.constraints.get(), pod.pod.node, pod.pod.isDaemonOrStatic());
  if (StaticResult* known = lookup(staticResults_, key)) return *known;

  if (staticResults_.size() >= kMaxStaticResults) staticResults_.clear();
  StaticResult& result = staticResults_[key] = {pod.constraints, cluster_.nodes()};
  Candidates candidates(result.allowed);
  for (size_t i = 0; i < staticPlugins_; ++i) plugins_[i]->filter(pod, candidates);
  return result;
}

const NodeSet& Simulation::feasibleNodes(const PodToPlace& pod) {
  feasible_ = staticResultFor(pod).allowed;
  Candidates candidates(feasible_);
  for (size_t i = staticPlugins_; i < plugins_.size() && !feasible_.empty(); ++i) plugins_[i]->filter(pod, candidates);
  return feasible_;
}

std::optional<NodeId> Simulation::selectNode(const PodToPlace& pod) {
  const NodeSet& nodes = feasibleNodes(pod);
  if (nodes.empty()) return std::nullopt;
  scores_.assign(nodes.size(), 0);
  for (const auto& plugin : plugins_) plugin->score(pod, nodes, scores_);
  return nodes[std::ranges::max_element(scores_) - scores_.begin()];
}

void Simulation::addToDiagnosis(const PodToPlace& pod, size_t firstPlugin, size_t endPlugin, Diagnosis& diagnosis) {
  for (size_t i = firstPlugin; i < endPlugin; ++i) {
    Candidates candidates(diagnosis, plugins_[i]->traits());
    plugins_[i]->filter(pod, candidates);
  }
}

Diagnosis Simulation::diagnose(const PodToPlace& pod) {
  const StaticResult& known = staticResultFor(pod);
  Diagnosis diagnosis(cluster_.nodes());
  if (known.allowed.size() < cluster_.nodes().size()) addToDiagnosis(pod, 0, staticPlugins_, diagnosis);
  addToDiagnosis(pod, staticPlugins_, plugins_.size(), diagnosis);
  return diagnosis;
}

Diagnosis Simulation::diagnose(const PodToPlace& pod, NodeId node) {
  Diagnosis diagnosis(NodeSet{node});
  addToDiagnosis(pod, 0, plugins_.size(), diagnosis);
  return diagnosis;
}

std::string Simulation::remedy(const PodToPlace& pod, NodeId node, const Obstacle& obstacle) const {
  for (const auto& plugin : plugins_) {
    if (plugin->traits().name == obstacle.plugin.name) return plugin->remedy(pod, cluster_.node(node), obstacle);
  }
  return "";
}

void Simulation::addPod(const Pod& pod, NodeId node) {
  cluster_.addPod(pod, node);
  for (const auto& plugin : plugins_) plugin->podMoved(pod, node, 1);
}

bool Simulation::removePod(const Pod& pod, NodeId node) {
  if (!cluster_.removePod(pod, node)) return false;
  for (const auto& plugin : plugins_) plugin->podMoved(pod, node, -1);
  return true;
}

void Simulation::record(Step step) {
  if (checkpoints_ > 0) steps_.push_back(step);
}

void Simulation::bind(const Pod& pod, NodeId node) {
  addPod(pod, node);
  record({Step::Kind::Bind, node, &pod});
}

void Simulation::evict(const Pod& pod, NodeId node) {
  if (removePod(pod, node)) record({Step::Kind::Evict, node, &pod});
}

NodeId Simulation::addNode(NodePtr node) {
  const NodeId id = cluster_.addNode(std::move(node));
  for (const auto& plugin : plugins_) plugin->nodeAdded(id);
  staticResults_.clear();
  record({Step::Kind::AddNode, id});
  return id;
}

void Simulation::removeNode(NodeId node) {
  while (!cluster_.podsOn(node).empty()) evict(*cluster_.podsOn(node).back(), node);
  cluster_.removeNode(node);
  staticResults_.clear();
  record({Step::Kind::RemoveNode, node});
}

void Simulation::undo(const Step& step) {
  switch (step.kind) {
    case Step::Kind::Bind:
      removePod(*step.pod, step.node);
      break;
    case Step::Kind::Evict:
      addPod(*step.pod, step.node);
      break;
    case Step::Kind::AddNode:
      cluster_.dropLastNode();
      staticResults_.clear();
      break;
    case Step::Kind::RemoveNode:
      cluster_.restoreNode(step.node);
      staticResults_.clear();
      break;
  }
}

Simulation::Checkpoint::Checkpoint(Simulation& simulation) : simulation_(simulation), steps_(simulation.steps_.size()) {
  ++simulation_.checkpoints_;
}

Simulation::Checkpoint::~Checkpoint() {
  if (--simulation_.checkpoints_ == 0) simulation_.steps_.clear();
}

void Simulation::Checkpoint::rollback() {
  for (std::vector<Step>& steps = simulation_.steps_; steps.size() > steps_; steps.pop_back()) {
    simulation_.undo(steps.back());
  }
}

}  // namespace allot
