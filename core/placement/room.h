#pragma once

#include <map>

#include "core/model/kinds/domain.h"
#include "core/model/kinds/policy.h"
#include "core/model/reason.h"
#include "core/model/snapshot.h"
#include "core/placement/neighbours.h"

namespace allot {

enum class Strategy { LeastRequested, MostRequested };

/// One thing that keeps a pod off a node.
struct Obstacle {
  /// In the order of kube-scheduler's filters. It reports only the first that fails.
  enum class Kind { Domain, Cordon, NodeName, Taint, Affinity, Ports, Resources, Spread, Neighbours };
  Kind kind;
  std::string reason;
  std::string subject;  ///< The resource or the taint.
  Amount missing;       ///< Of a resource.
};

/// The nodes of a cluster with the pods on them, to try pods against. It follows kube-scheduler's default filters and
/// its resource score, and knows nothing of volumes, resource claims or preemption.
class Room {
 public:
  /// Nodes are numbered in order of name. `snapshot`, and every pod that is added, must outlive it.
  Room(const Snapshot& snapshot, Gaps& gaps, Strategy strategy);
  Room(Room&&) = delete;

  size_t size() const { return nodes_.size(); }
  const Node& node(size_t number) const { return *nodes_[number]; }
  std::optional<size_t> numberOf(std::string_view name) const;
  const std::vector<Domain>& domains() const { return domains_; }

  void add(const Pod& pod, size_t node);
  void remove(const Pod& pod, size_t node);

  /// What the pod would be, held to `subset` and with its tolerations; with a null one, what it is.
  const ConstraintsPtr& within(const Pod& pod, const Subset* subset);
  /// The node that fits with the best score; of equals, the first by name.
  std::optional<size_t> best(const Pod& pod, const Subset* subset = nullptr);
  Reasons reasons(const Pod& pod, const Subset* subset = nullptr);
  /// For each node, all that stands in the way.
  std::vector<std::vector<Obstacle>> obstacles(const Pod& pod, const Subset* subset = nullptr);
  std::vector<Obstacle> obstaclesOn(const Pod& pod, size_t node);

 private:
  /// What doesn't change as pods are placed.
  struct Standing {
    ConstraintsPtr original;  ///< Kept alive, since its address is the key.
    ConstraintsPtr constraints;
    std::vector<uint32_t> open;  ///< The nodes that taints, selectors and domains allow.
  };
  struct Need {
    const std::string* resource;
    const int64_t* free;
    int64_t amount;
  };
  struct Trial {
    const Pod& pod;
    const Standing& standing;
    std::vector<Need> needs;
    std::vector<Neighbours::Fence> fences;
  };
  struct Load {
    int64_t cpu = 0, memory = 0, allocatableCpu = 0, allocatableMemory = 0;
  };

  void account(const Pod& pod, size_t node, int change);
  std::vector<int64_t>& freeOf(const std::string& resource);
  const Standing& standing(const Pod& pod, const Subset* subset);
  Trial prepare(const Pod& pod, const Subset* subset);
  void addStandingObstacles(const Pod& pod, const Constraints& constraints, size_t number,
                            std::vector<Obstacle>& found) const;
  std::vector<Obstacle> obstaclesIn(const Trial& trial, size_t node) const;
  bool passes(const Trial& trial, size_t node) const;
  bool portsTaken(const Constraints& constraints, size_t node) const;
  int64_t score(const EffectiveRequests& demand, size_t node) const;

  Strategy strategy_;
  std::vector<Domain> domains_;
  std::vector<const Node*> nodes_;
  std::vector<std::vector<const Pod*>> podsOn_;
  ByName<std::vector<int64_t>> free_;  ///< By resource, then by node.
  std::vector<Load> loads_;
  Neighbours neighbours_;
  std::map<std::tuple<const Constraints*, const Subset*, std::string, bool>, Standing> standings_;
};

/// What kube-scheduler would say of these: those of the first filter that fails.
std::vector<std::string> schedulerWords(const std::vector<Obstacle>& obstacles);

}  // namespace allot
