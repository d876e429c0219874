#include "core/scheduler/simulation.h"

#include <algorithm>

#include "core/scheduler/node_sample.h"
#include "core/scheduler/plugins/profile.h"
#include "shared/base/cancellation.h"

namespace allot {

/// The first of equals. `max_element` is slower, because it reads the best entry again at each step.
static size_t positionOfHighest(const std::vector<int64_t>& scores) {
  size_t best = 0;
  int64_t highest = scores.front();
  for (size_t i = 1; i < scores.size(); ++i) {
    if (scores[i] <= highest) continue;
    highest = scores[i];
    best = i;
  }
  return best;
}

static size_t randomPositionOfHighest(const std::vector<int64_t>& scores, std::mt19937& random) {
  const size_t first = positionOfHighest(scores);
  size_t equalsToSkip = random() % std::ranges::count(scores, scores[first]);
  size_t position = first;
  while (equalsToSkip > 0) {
    ++position;
    if (scores[position] == scores[first]) --equalsToSkip;
  }
  return position;
}

Simulation::Simulation(const Snapshot& snapshot, Gaps& gaps, std::optional<Strategy> strategy)
    : gaps_(gaps),
      cluster_(snapshot),
      nominations_(snapshot, cluster_),
      profiles_(snapshot, strategy),
      plugins_(makePlugins({snapshot, gaps, cluster_, profiles_})) {
  for (const SchedulerProfile& profile : profiles_.all()) pipelines_.push_back(makePipeline(profile));
}

Plugin* Simulation::pluginNamed(std::string_view name) const {
  const auto found = std::ranges::find_if(plugins_, [&](const auto& plugin) { return plugin->traits().name == name; });
  return found == plugins_.end() ? nullptr : found->get();
}

Simulation::Pipeline Simulation::makePipeline(const SchedulerProfile& profile) const {
  Pipeline pipeline;
  // Allot's own filters come first, because a scheduler never sees the nodes outside its domain.
  for (const auto& plugin : plugins_) {
    const bool isBuiltin = std::ranges::count(builtinPlugins(), plugin->traits().name, &BuiltinPlugin::name) > 0;
    if (!isBuiltin) pipeline.filters.push_back(plugin.get());
  }
  for (const std::string& name : profile.filters) pipeline.filters.push_back(pluginNamed(name));
  for (const Weighted& score : profile.scores) pipeline.scores.push_back({pluginNamed(score.name), score.weight});
  return pipeline;
}

void Simulation::runStaticFilters(const PodToPlace& pod, NodeSet& nodes) const {
  Candidates candidates(nodes);
  const std::vector<Plugin*>& filters = pipelineOf(pod).filters;
  for (Plugin* plugin : filters) plugin->preFilter(pod, candidates);
  for (Plugin* plugin : filters) {
    if (plugin->traits().isStatic) plugin->filter(pod, candidates);
  }
}

Simulation::StaticResult& Simulation::staticResultFor(const PodToPlace& pod) {
  return staticResults_.get(pod.constraints, {pod.pod.node, pod.pod.isDaemonOrStatic()}, [&] {
    StaticResult result{cluster_.nodes()};
    runStaticFilters(pod, result.allowed);
    return result;
  });
}

void Simulation::moveNominees(const std::vector<const Pod*>& nominees, NodeId node, int change) {
  for (const Pod* nominee : nominees) {
    if (change > 0) {
      cluster_.addPod(*nominee, node);
    } else {
      cluster_.removePod(*nominee, node);
    }
    for (const auto& plugin : plugins_) {
      if (seesNominees(*plugin)) plugin->podMoved(*nominee, node, change);
    }
  }
}

bool Simulation::fitsBesideNominees(const PodToPlace& pod, NodeId node) {
  const std::vector<const Pod*> nominees = nominations_.aheadOf(pod, node);
  if (nominees.empty()) return true;
  NodeSet left{node};
  Candidates candidates(left);
  moveNominees(nominees, node, 1);
  for (Plugin* plugin : pipelineOf(pod).filters) {
    if (!left.empty() && seesNominees(*plugin)) plugin->filter(pod, candidates);
  }
  moveNominees(nominees, node, -1);
  return !left.empty();
}

void Simulation::runOtherFilters(const PodToPlace& pod, NodeSet& nodes) {
  profiles_.noteUnmodelled(pod, gaps_);
  Candidates candidates(nodes);
  for (Plugin* plugin : pipelineOf(pod).filters) {
    if (!nodes.empty() && !plugin->traits().isStatic) plugin->filter(pod, candidates);
  }
  if (nominations_.empty()) return;
  std::erase_if(nodes, [&](NodeId node) { return !nominations_.on(node).empty() && !fitsBesideNominees(pod, node); });
}

const NodeSet& Simulation::feasibleNodes(const PodToPlace& pod) {
  throwIfCancelled();
  feasible_ = staticResultFor(pod).allowed;
  runOtherFilters(pod, feasible_);
  if (feasible_.empty()) {
    profiles_.noteUnmodelledPostFilters(pod, gaps_);
  } else {
    for (Plugin* plugin : pipelineOf(pod).filters) plugin->filtered(pod, feasible_);
  }
  return feasible_;
}

bool Simulation::fits(const PodToPlace& pod, NodeId node) {
  throwIfCancelled();
  NodeSet left{node};
  runStaticFilters(pod, left);
  runOtherFilters(pod, left);
  return !left.empty();
}

const NodeSet& Simulation::sampleFeasibleNodes(const PodToPlace& pod, const NodeSet& inSearchOrder, size_t wanted) {
  throwIfCancelled();
  const size_t nodes = inSearchOrder.size();
  const size_t start = (random_ ? (*random_)() : binds_ * wanted) % nodes;
  feasible_.clear();
  for (size_t seen = 0; seen < nodes && feasible_.size() < wanted;) {
    // A batch is as large as should be enough, going by the share of nodes that have passed so far.
    constexpr size_t kSpare = 8;
    const size_t enough = (wanted - feasible_.size()) * (seen + 1) / (feasible_.size() + 1) + (seen > 0 ? kSpare : 0);
    const size_t first = (start + seen) % nodes;
    const size_t size = std::min({enough, nodes - seen, nodes - first});
    batch_.assign(inSearchOrder.data() + first, inSearchOrder.data() + first + size);
    runOtherFilters(pod, batch_);
    feasible_.insert(feasible_.end(), batch_.begin(), batch_.end());
    seen += size;
  }
  if (feasible_.size() > wanted) feasible_.resize(wanted);
  if (feasible_.empty()) profiles_.noteUnmodelledPostFilters(pod, gaps_);
  return feasible_;
}

const NodeSet& Simulation::nodesToScore(const PodToPlace& pod) {
  // What is said of a pod's volumes and devices must hold for every node that it might get.
  if (pod.pod.volumes || pod.pod.devices || nominations_.nodeOf(pod.pod)) return feasibleNodes(pod);
  const size_t wanted = numFeasibleNodesToFind(cluster_.nodes().size(), profiles_.of(pod).percentageOfNodesToScore);
  StaticResult& result = staticResultFor(pod);
  if (result.allowed.size() <= wanted) return feasibleNodes(pod);
  if (result.inSearchOrder.empty()) result.inSearchOrder = interleaveZones(cluster_, result.allowed);
  return sampleFeasibleNodes(pod, result.inSearchOrder, wanted);
}

std::optional<NodeId> Simulation::selectNode(const PodToPlace& pod) {
  const NodeSet& nodes = nodesToScore(pod);
  if (nodes.empty()) return std::nullopt;
  if (nodes.size() == 1) return nodes.front();
  const std::optional<NodeId> nominated = nominations_.nodeOf(pod.pod);
  if (nominated && std::ranges::find(nodes, *nominated) != nodes.end()) return nominated;

  scores_.assign(nodes.size(), 0);
  for (const WeightedScore& each : pipelineOf(pod).scores) {
    Scores scores(nodes, each.weight, scores_);
    each.plugin->score(pod, scores);
  }
  return nodes[random_ ? randomPositionOfHighest(scores_, *random_) : positionOfHighest(scores_)];
}

void Simulation::chooseAtRandom(uint32_t seed) {
  random_.reset();
  if (seed != 0) random_.emplace(seed);
}

ByName<ByName<int64_t>> Simulation::scoresOf(const PodToPlace& pod) {
  ByName<ByName<int64_t>> byNode;
  const NodeSet& nodes = feasibleNodes(pod);
  if (nodes.empty()) return byNode;
  for (const NodeId node : nodes) byNode.try_emplace(cluster_.node(node).name);
  for (const WeightedScore& each : pipelineOf(pod).scores) {
    scores_.assign(nodes.size(), 0);
    Scores scores(nodes, each.weight, scores_);
    each.plugin->score(pod, scores);
    const std::optional<int64_t> common = scores.common();
    if (!common) continue;
    for (size_t i = 0; i < nodes.size(); ++i) {
      byNode[cluster_.node(nodes[i]).name].emplace(each.plugin->traits().name, scores_[i] + *common);
    }
  }
  return byNode;
}

Diagnosis Simulation::diagnoseAsItIs(const PodToPlace& pod, NodeSet nodes, bool withStaticFilters) const {
  throwIfCancelled();
  Diagnosis diagnosis(std::move(nodes));
  const std::vector<Plugin*>& filters = pipelineOf(pod).filters;
  for (Plugin* plugin : filters) {
    Candidates candidates(diagnosis, plugin->traits());
    if (withStaticFilters) plugin->preFilter(pod, candidates);
  }
  for (Plugin* plugin : filters) {
    Candidates candidates(diagnosis, plugin->traits());
    if (withStaticFilters || !plugin->traits().isStatic) plugin->filter(pod, candidates);
  }
  return diagnosis;
}

void Simulation::addNominees(const PodToPlace& pod, Diagnosis& diagnosis) {
  if (nominations_.empty()) return;
  for (size_t position = 0; position < diagnosis.nodes().size(); ++position) {
    const NodeId node = diagnosis.nodes()[position];
    const std::vector<const Pod*> nominees = nominations_.aheadOf(pod, node);
    if (nominees.empty()) continue;
    moveNominees(nominees, node, 1);
    diagnosis.putFirst(position, diagnoseAsItIs(pod, {node}, true));
    moveNominees(nominees, node, -1);
  }
}

Diagnosis Simulation::diagnose(const PodToPlace& pod) {
  profiles_.noteUnmodelled(pod, gaps_);
  const bool failsStaticFilter = staticResultFor(pod).allowed.size() < cluster_.nodes().size();
  Diagnosis diagnosis = diagnoseAsItIs(pod, cluster_.nodes(), failsStaticFilter);
  addNominees(pod, diagnosis);
  return diagnosis;
}

Diagnosis Simulation::diagnose(const PodToPlace& pod, NodeId node) {
  profiles_.noteUnmodelled(pod, gaps_);
  Diagnosis diagnosis = diagnoseAsItIs(pod, {node}, true);
  addNominees(pod, diagnosis);
  return diagnosis;
}

std::string Simulation::remedy(const PodToPlace& pod, NodeId node, const Obstacle& obstacle) const {
  const Plugin* plugin = pluginNamed(obstacle.plugin.name);
  return plugin == nullptr ? "" : plugin->remedy(pod, cluster_.node(node), obstacle);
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

void Simulation::dropNomination(const Pod& pod) {
  if (const auto ended = nominations_.drop(pod)) record({Step::Kind::DropNomination, ended->node, ended->pod});
}

void Simulation::bind(const Pod& pod, NodeId node) {
  dropNomination(pod);
  addPod(pod, node);
  ++binds_;
  record({Step::Kind::Bind, node, &pod});
}

void Simulation::evict(const Pod& pod, NodeId node) {
  if (removePod(pod, node)) record({Step::Kind::Evict, node, &pod});
}

void Simulation::nodeMoved(NodeId node, int change) {
  for (const auto& plugin : plugins_) plugin->nodeMoved(node, change);
  staticResults_.clear();
}

NodeId Simulation::addNode(NodePtr node) {
  const NodeId id = cluster_.addNode(std::move(node));
  for (const auto& plugin : plugins_) plugin->nodeAdded(id);
  nodeMoved(id, 1);
  record({Step::Kind::AddNode, id});
  return id;
}

void Simulation::removeNode(NodeId node) {
  while (!cluster_.podsOn(node).empty()) evict(*cluster_.podsOn(node).back(), node);
  nodeMoved(node, -1);
  cluster_.removeNode(node);
  record({Step::Kind::RemoveNode, node});
}

NodePtr Simulation::exchangeNode(NodeId node, NodePtr other) {
  nodeMoved(node, -1);
  NodePtr before = cluster_.exchangeNode(node, std::move(other));
  nodeMoved(node, 1);
  return before;
}

void Simulation::setTaints(NodeId node, NodePtr tainted) {
  NodePtr before = exchangeNode(node, std::move(tainted));
  if (checkpoints_ > 0) nodesBeforeTaints_.push_back(std::move(before));
  record({Step::Kind::SetTaints, node});
}

void Simulation::undo(const Step& step) {
  switch (step.kind) {
    case Step::Kind::Bind:
      removePod(*step.pod, step.node);
      --binds_;
      break;
    case Step::Kind::Evict:
      addPod(*step.pod, step.node);
      break;
    case Step::Kind::AddNode:
      nodeMoved(step.node, -1);
      cluster_.dropLastNode();
      break;
    case Step::Kind::RemoveNode:
      cluster_.restoreNode(step.node);
      nodeMoved(step.node, 1);
      break;
    case Step::Kind::SetTaints:
      exchangeNode(step.node, std::move(nodesBeforeTaints_.back()));
      nodesBeforeTaints_.pop_back();
      break;
    case Step::Kind::DropNomination:
      nominations_.add({step.pod, step.node});
      break;
  }
}

Simulation::Checkpoint::Checkpoint(Simulation& simulation) : simulation_(simulation), steps_(simulation.steps_.size()) {
  ++simulation_.checkpoints_;
}

Simulation::Checkpoint::~Checkpoint() {
  if (--simulation_.checkpoints_ > 0) return;
  simulation_.steps_.clear();
  simulation_.nodesBeforeTaints_.clear();
}

void Simulation::Checkpoint::rollback() {
  for (std::vector<Step>& steps = simulation_.steps_; steps.size() > steps_; steps.pop_back()) {
    simulation_.undo(steps.back());
  }
}

}  // namespace allot
