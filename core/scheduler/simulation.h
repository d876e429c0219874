#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/scheduler/framework/plugin.h"

namespace allot {

/// A copy of a cluster's nodes and pods on which steps can be tried, and kube-scheduler's plugins asked about a pod.
/// A step costs what it touches. It is for one thread.
class Simulation {
 public:
  /// `snapshot` must outlive it. A kind that it reads although the kind is incomplete is noted in `gaps`.
  Simulation(const Snapshot& snapshot, Gaps& gaps, Strategy strategy = Strategy::LeastRequested);
  Simulation(Simulation&&) = delete;

  const ClusterState& cluster() const { return cluster_; }

  /// The feasible node with the highest score. Of equals, it is the first by name.
  std::optional<NodeId> selectNode(const PodToPlace& pod);
  /// The nodes that pass every filter. The result is valid until the next call.
  const NodeSet& feasibleNodes(const PodToPlace& pod);
  Diagnosis diagnose(const PodToPlace& pod);
  Diagnosis diagnose(const PodToPlace& pod, NodeId node);
  /// What an operator could do about an obstacle of a diagnosis.
  std::string remedy(const PodToPlace& pod, NodeId node, const Obstacle& obstacle) const;

  /// It does not check that the pod fits. `pod` must stay alive while it is bound, or while a rollback could bind it.
  void bind(const Pod& pod, NodeId node);
  /// Does nothing where the pod is not on that node.
  void evict(const Pod& pod, NodeId node);
  /// No node of the simulation may have its name.
  NodeId addNode(NodePtr node);
  /// Evicts its pods too.
  void removeNode(NodeId node);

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
    enum class Kind { Bind, Evict, AddNode, RemoveNode };
    Kind kind;
    NodeId node;
    const Pod* pod = nullptr;
  };
  /// What the static plugins say about the pods that have the same constraints.
  struct StaticResult {
    ConstraintsPtr constraints;  ///< It is kept alive because its address is in the key.
    NodeSet allowed;
  };
  using StaticKey = std::tuple<const Constraints*, std::string, bool>;

  StaticResult& staticResultFor(const PodToPlace& pod);
  void addToDiagnosis(const PodToPlace& pod, size_t firstPlugin, size_t endPlugin, Diagnosis& diagnosis);
  void addPod(const Pod& pod, NodeId node);
  bool removePod(const Pod& pod, NodeId node);
  void record(Step step);
  void undo(const Step& step);

  ClusterState cluster_;
  std::vector<std::unique_ptr<Plugin>> plugins_;
  size_t staticPlugins_ = 0;  ///< The profile begins with this many static plugins. Only their results are kept.
  std::map<StaticKey, StaticResult> staticResults_;
  std::vector<Step> steps_;  ///< Those since the oldest checkpoint that still exists.
  int checkpoints_ = 0;
  NodeSet feasible_;  ///< This and `scores_` are members so that a pod allocates nothing.
  std::vector<int64_t> scores_;
};

}  // namespace allot
