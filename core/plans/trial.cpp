#include "core/plans/trial.h"

#include <fmt/core.h>

#include <unordered_set>

#include "core/model/kinds/templates.h"
#include "core/model/notice_codes.h"

namespace allot::plans {
namespace {

/// A pod that is still terminating counts for the affinities of its own replacement, unless that waits for it to go.
bool meetsItsPredecessor(const Pod& pod) {
  const Constraints& rules = *pod.constraints;
  const bool looksAtPods = !rules.affinity.empty() || !rules.antiAffinity.empty() || !rules.preferredPods.empty();
  return looksAtPods && !pod.volumes && !pod.devices && pod.owner.kind != "StatefulSet";
}

PodPtr runningOn(const Pod& pod, const std::string& node) {
  auto running = std::make_shared<Pod>(pod);
  running->node = node;
  running->planned = false;
  running->phase = "Running";
  running->scheduling.ready = true;
  running->scheduling.nominatedNode.clear();
  return running;
}

bool isBeforeInIndex(const PodPtr& a, const PodPtr& b) {
  return a->ns == b->ns ? a->name < b->name : namespaceBefore(a->ns, b->ns);
}

void warnOfLocalData(const std::vector<const Pod*>& evicted, Gaps& gaps) {
  const auto hasLocalData = [](const Pod* pod) { return pod->scheduling.hasLocalStorage; };
  const auto first = std::ranges::find_if(evicted, hasLocalData);
  if (first == evicted.end()) return;
  gaps.warn({notice::kLosesLocalData, (*first)->ref(),
             fmt::format("what {} keep in an emptyDir or a hostPath stays behind, as for {}",
                         counted(std::ranges::count_if(evicted, hasLocalData), "evicted pod"), (*first)->key())});
}

}  // namespace

Reason Failure::asReason() const {
  const bool wasEvicted = !pod->node.empty();
  const std::string_view subject = wasEvicted ? "its replacement" : "it";
  if (seed != 0) {
    return {reason::kDependsOnChoice, pod->ref().key(),
            fmt::format("if the scheduler chooses otherwise among equal nodes, {} stays Pending: {}", subject,
                        formatReasons(reasons))};
  }
  return {wasEvicted ? reason::kReplacementPending : reason::kStaysPending, pod->ref().key(),
          fmt::format("{} would stay Pending: {}", subject, formatReasons(reasons))};
}

Trial::Trial(ClusterModel& model, uint32_t seed, std::vector<const Pod*> rivals)
    : model_(model),
      simulation_(model.simulation()),
      seed_(seed),
      before_(simulation_),
      plane_(model.snapshot(), simulation_, model.gaps(), seed) {
  constexpr int64_t kWorkToSetUp = 10;
  constexpr int64_t kNodesPerUnitOfWork = 8;
  simulation_.chooseAtRandom(seed);
  for (const Pod* pod : model.aboutToStart()) plane_.adopt(*pod);
  plane_.queueOtherPendingPods(std::move(rivals));
  model.addWork(kWorkToSetUp + std::ssize(model.cluster().nodes()) / kNodesPerUnitOfWork);
}

Trial::~Trial() {
  before_.rollback();
  simulation_.chooseAtRandom(0);
}

void Trial::cordon(NodeId node) {
  beforeCordon_.emplace(node, model_.cluster().sharedNode(node));
  simulation_.setTaints(node, model_.cordoned(node));
  plane_.nodesChanged();
  steps_.push_back({Step::Action::Cordon, node, wave_});
}

void Trial::uncordon(NodeId node) {
  simulation_.setTaints(node, beforeCordon_.at(node));
  plane_.nodesChanged();
}

NodeId Trial::add(const NodeTemplate& like, int64_t& number) {
  const NodeId node = like.addOne(simulation_, number, pods_);
  plane_.nodesChanged();
  model_.addWork(1);
  steps_.push_back({.action = Step::Action::Add, .node = node, .wave = wave_, .like = &like});
  return node;
}

void Trial::remove(NodeId node) {
  simulation_.removeNode(node);
  plane_.nodesChanged();
  steps_.push_back({Step::Action::Remove, node, wave_});
}

const Pod& Trial::leaveTerminating(const Pod& pod, NodeId node) {
  Pod& copy = pods_.emplace_back(pod);
  copy.terminating = true;
  simulation_.bind(copy, node);
  return copy;
}

bool Trial::wouldFailItsJob(const Pod& pod) {
  if (pod.scheduling.controllerKind != "Job") return false;
  const Workload* job = findWorkload(model_.snapshot(), pod.ns, {"Job", pod.scheduling.controllerName}, model_.gaps());
  return job != nullptr && job->status.failuresLeft && ++evictionsByJob_[job] > *job->status.failuresLeft;
}

std::optional<Failure> Trial::schedule(Replica& replica) {
  model_.addWork(1);
  Replica* one = &replica;
  plane_.start({&one, 1}, ControlPlane::Preempt::No);
  if (replica.running()) return std::nullopt;
  return Failure{replica.original, replica.decision.reasons, seed_};
}

std::optional<Failure> Trial::evict(const Pod& pod) {
  Replica& replica = plane_.adopt(pod);
  if (wouldFailItsJob(pod)) {
    const Reason why(reason::kJobWouldFail, pod.scheduling.controllerName, "its Job would pass its backoffLimit");
    return Failure{replica.original, {{why, 0}}, seed_};
  }
  const NodeId node = replica.decision.node.value();
  plane_.evict(replica);
  if (seed_ % 2 == 1 && meetsItsPredecessor(pod)) {
    const Pod& predecessor = leaveTerminating(pod, node);
    schedule(replica);
    simulation_.evict(predecessor, node);
    plane_.scheduler().nodesChanged();
  }
  std::optional<Failure> failure = schedule(replica);
  steps_.push_back({Step::Action::Evict, node, wave_, replica.original, replica.decision.node});
  return failure;
}

std::optional<Failure> Trial::start(const Pod& pod) { return schedule(plane_.adopt(pod)); }

std::vector<Failure> Trial::startThoseAboutTo() {
  std::vector<Failure> failures;
  for (const Pod* pod : model_.aboutToStart()) {
    if (std::optional<Failure> failure = start(*pod)) failures.push_back(std::move(*failure));
  }
  return failures;
}

std::vector<Step> Trial::steps() const {
  const ClusterState& cluster = model_.cluster();
  std::vector<Step> steps;
  steps.reserve(steps_.size());
  for (const TakenStep& taken : steps_) {
    Step& step =
        steps.emplace_back(Step{.action = taken.action, .node = cluster.node(taken.node).name, .wave = taken.wave});
    if (taken.pod != nullptr) step.pod = taken.pod->key();
    if (taken.to) step.to = cluster.node(*taken.to).name;
    if (taken.like == nullptr) continue;
    step.like = taken.like->like().name;
    step.zone = zoneOf(taken.like->like());
  }
  return steps;
}

std::vector<const Pod*> Trial::evicted() const {
  std::vector<const Pod*> pods;
  for (const TakenStep& taken : steps_) {
    if (taken.pod != nullptr) pods.push_back(taken.pod);
  }
  return pods;
}

std::optional<CostChange> Trial::costChange() const {
  const Prices& prices = model_.prices();
  if (prices.empty()) return std::nullopt;
  CostChange change{.currency = std::string(prices.currency())};
  for (const TakenStep& taken : steps_) {
    if (taken.action == Step::Action::Add) change.addNode(prices, model_.cluster().node(taken.node), 1);
    if (taken.action == Step::Action::Remove) change.addNode(prices, model_.cluster().node(taken.node), -1);
  }
  return change;
}

Snapshot Trial::snapshot() const {
  const ClusterState& cluster = model_.cluster();
  ByName<NodePtr> nodes;
  std::unordered_set<const Pod*> unmoved;
  std::vector<PodPtr> arrived;
  for (const NodeId id : cluster.nodes()) {
    const std::string& name = cluster.node(id).name;
    nodes.emplace(name, cluster.sharedNode(id));
    for (const Pod* pod : cluster.podsOn(id)) {
      if (pod->node == name && !pod->planned) {
        unmoved.insert(pod);
      } else {
        arrived.push_back(runningOn(*pod, name));
      }
    }
  }
  std::ranges::sort(arrived, isBeforeInIndex);

  Snapshot after = model_.snapshot();
  std::vector<PodPtr> stayed;
  std::ranges::copy_if(after.pods(), std::back_inserter(stayed),
                       [&](const PodPtr& pod) { return pod->node.empty() || unmoved.contains(pod.get()); });
  // Of two pods with one name, this takes the one that has arrived.
  std::vector<PodPtr> pods;
  std::ranges::set_union(arrived, stayed, std::back_inserter(pods), isBeforeInIndex);
  after.setNodes(std::move(nodes));
  after.setPods(std::move(pods));
  return after;
}

uint32_t trialsFor(int64_t pods, Care care) {
  constexpr int64_t kMinTrials = 2;
  constexpr int64_t kMaxTrials = 200;
  const int64_t placements = care == Care::Quick ? 6'000 : 60'000;
  return static_cast<uint32_t>(std::clamp(placements / std::max<int64_t>(pods, 1), kMinTrials, kMaxTrials));
}

std::optional<Failure> firstFailure(ClusterModel& model, const Procedure& procedure, uint32_t trials,
                                    const std::vector<const Pod*>& rivals) {
  for (uint32_t seed = 0; seed < trials; ++seed) {
    Trial trial(model, seed, rivals);
    if (std::optional<Failure> failure = procedure(trial)) return failure;
  }
  return std::nullopt;
}

void writeSteps(const Snapshot& snapshot, const Procedure& procedure, const std::vector<const Pod*>& rivals,
                StepPlan& plan) {
  ClusterModel model(snapshot);
  Trial trial(model, 0, rivals);
  const std::optional<Failure> failure = procedure(trial);
  plan.gaps.merge(model.gaps());
  plan.works = !failure;
  if (failure) return plan.blockers.push_back(failure->asReason());

  plan.steps = trial.steps();
  plan.costChange = trial.costChange();
  warnOfLocalData(trial.evicted(), plan.gaps);
  if (plan.costChange && !plan.costChange->unpricedNodes.empty())
    plan.gaps.warn(noticeOfUnpricedNodes(plan.costChange->unpricedNodes));
}

}  // namespace allot::plans
