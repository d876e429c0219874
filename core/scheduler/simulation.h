#pragma once

#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "core/scheduler/framework/by_node_rules.h"
#include "core/scheduler/framework/plugin.h"
#include "core/scheduler/nominations.h"

namespace allot {

/// A copy of a cluster's nodes and pods on which steps can be tried, and kube-scheduler's plugins asked about a pod.
/// A step costs what it touches. It is for one thread.
class Simulation {
 public:
  /// `snapshot` must outlive it. A kind that it reads although the kind is incomplete is noted in `gaps`.
  /// With a `strategy`, NodeResourcesFit is the only score. Without one, the scheduler's profile decides.
  Simulation(const Snapshot& snapshot, Gaps& gaps, std::optional<Strategy> strategy = std::nullopt);
  Simulation(Simulation&&) = delete;

  const ClusterState& cluster() const { return cluster_; }

  /// Whether kube-scheduler has a profile of this name.
  bool hasProfile(std::string_view schedulerName) const { return profiles_.has(schedulerName); }
  /// Whether the pod's profile has DefaultPreemption.
  bool mayPreempt(const PodToPlace& pod) const { return profiles_.of(pod).preempts; }

  /// The pod's nominated node if that is feasible, or else the feasible node with the highest score. Of equals, it is
  /// the first by name. In a large cluster it is the best of a sample, which moves on with each pod that is bound. It
  /// is empty only where no node at all is feasible.
  std::optional<NodeId> selectNode(const PodToPlace& pod);
  /// From now on `selectNode` chooses at random among equals, and starts each sample at random, as kube-scheduler
  /// does. A `seed` of 0 ends that.
  void chooseAtRandom(uint32_t seed);
  /// The nodes that the pod's rules about Nodes allow, whatever runs on them. The result is valid until the next call.
  const NodeSet& allowedNodes(const PodToPlace& pod) { return staticResultFor(pod).allowed; }
  /// The nodes that pass every filter, both with and without their nominees of equal or higher priority. The result is
  /// valid until the next call.
  const NodeSet& feasibleNodes(const PodToPlace& pod);
  bool fits(const PodToPlace& pod, NodeId node);
  /// The weighted scores of the feasible nodes: by node, then by plugin. A plugin that skips the pod is left out.
  ByName<ByName<int64_t>> scoresOf(const PodToPlace& pod);
  Diagnosis diagnose(const PodToPlace& pod);
  Diagnosis diagnose(const PodToPlace& pod, NodeId node);
  /// What an operator could do about an obstacle of a diagnosis.
  std::string remedy(const PodToPlace& pod, NodeId node, const Obstacle& obstacle) const;

  /// The Pending pods for which the node is held. They are not among its pods.
  const std::vector<const Pod*>& nomineesOn(NodeId node) const { return nominations_.on(node); }
  std::optional<NodeId> nominatedNodeOf(const Pod& pod) const { return nominations_.nodeOf(pod); }
  /// Ends the nomination of the pod that has this namespace and name, if it has one. So does `bind`.
  void dropNomination(const Pod& pod);

  /// It does not check that the pod fits. `pod` must stay alive while it is bound, or while a rollback could bind it.
  void bind(const Pod& pod, NodeId node);
  /// Does nothing where the pod is not on that node.
  void evict(const Pod& pod, NodeId node);
  /// No node of the simulation may have its name.
  NodeId addNode(NodePtr node);
  /// Evicts its pods too.
  void removeNode(NodeId node);
  /// `tainted` may differ from the node only in its `taints` and in `unschedulable`. Its pods stay.
  void setTaints(NodeId node, NodePtr tainted);

  /// A state of the simulation to go back to. Making one costs nothing, and going back costs as much as the steps that
  /// it undoes. Checkpoints nest. When one goes out of scope, the steps that were taken stay.
  class Checkpoint {
   public:
    explicit Checkpoint(Simulation& simulation);
    Checkpoint(const Checkpoint&) = delete;
    Checkpoint& operator=(const Checkpoint&) = delete;
    ~Checkpoint();

    /// It may be called more than once, but not while a later checkpoint exists.
    void rollback();

   private:
    Simulation& simulation_;
    size_t steps_;
  };

 private:
  struct Step {
    enum class Kind { Bind, Evict, AddNode, RemoveNode, SetTaints, DropNomination };
    Kind kind;
    NodeId node;
    const Pod* pod = nullptr;
  };
  /// What the static plugins say about the pods that have the same rules about Nodes.
  struct StaticResult {
    NodeSet allowed;
    NodeSet inSearchOrder;  ///< The same nodes. It is filled when the first sample is taken.
  };
  using StaticKey = std::pair<std::string, bool>;
  struct WeightedScore {
    Plugin* plugin;
    int64_t weight;
  };
  /// The plugins that one profile runs.
  struct Pipeline {
    std::vector<Plugin*> filters;
    std::vector<WeightedScore> scores;
  };

  Plugin* pluginNamed(std::string_view name) const;
  Pipeline makePipeline(const SchedulerProfile& profile) const;
  const Pipeline& pipelineOf(const PodToPlace& pod) const { return pipelines_[profiles_.indexOf(pod)]; }

  StaticResult& staticResultFor(const PodToPlace& pod);
  void runStaticFilters(const PodToPlace& pod, NodeSet& nodes) const;
  void runOtherFilters(const PodToPlace& pod, NodeSet& nodes);
  /// The feasible nodes, or as many of them as kube-scheduler would look for.
  const NodeSet& nodesToScore(const PodToPlace& pod);
  const NodeSet& sampleFeasibleNodes(const PodToPlace& pod, const NodeSet& inSearchOrder, size_t wanted);
  bool fitsBesideNominees(const PodToPlace& pod, NodeId node);
  Diagnosis diagnoseAsItIs(const PodToPlace& pod, NodeSet nodes, bool withStaticFilters) const;
  void addNominees(const PodToPlace& pod, Diagnosis& diagnosis);
  /// Puts them on the node with a `change` of 1, and takes them off with -1.
  void moveNominees(const std::vector<const Pod*>& nominees, NodeId node, int change);

  void nodeMoved(NodeId node, int change);
  NodePtr exchangeNode(NodeId node, NodePtr other);
  void addPod(const Pod& pod, NodeId node);
  bool removePod(const Pod& pod, NodeId node);
  void record(Step step);
  void undo(const Step& step);

  Gaps& gaps_;
  ClusterState cluster_;
  Nominations nominations_;
  Profiles profiles_;
  std::vector<std::unique_ptr<Plugin>> plugins_;
  std::vector<Pipeline> pipelines_;  ///< One for each profile.
  ByNodeRules<StaticResult, StaticKey> staticResults_;
  std::vector<Step> steps_;                 ///< Those since the oldest checkpoint that still exists.
  std::vector<NodePtr> nodesBeforeTaints_;  ///< One for each of `steps_` that has set taints.
  int checkpoints_ = 0;
  std::optional<std::mt19937> random_;
  size_t binds_ = 0;  ///< Decides where the next sample starts.
  // These are members so that a pod allocates nothing.
  NodeSet feasible_, batch_;
  std::vector<int64_t> scores_;
};

}  // namespace allot
