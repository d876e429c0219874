#pragma once

#include <algorithm>

#include "core/model/constraints.h"
#include "core/model/object.h"

// The kinds that only the scheduler reads.
namespace allot {

/// By default the scheduler spreads the pods that the same Services select.
struct Service : Object {
  static constexpr std::string_view kKind = "Service";
  Labels selector;
  // A quota may limit these two.
  bool isLoadBalancer = false;
  int64_t nodePorts = 0;
};

/// One of kube-scheduler's own plugins.
struct BuiltinPlugin {
  enum Part : unsigned {
    Filter = 1U,
    Score = 2U,
    NeedsPreFilter = 4U,  ///< Its filter is broken where its preFilter is disabled.
    NeedsPreScore = 8U,
  };

  std::string_view name;
  unsigned parts = 0;
  int64_t weight = 0;  ///< Of its score in the default profile.

  bool has(Part part) const { return (parts & part) != 0; }
};

/// In the order of the default profile.
const std::vector<BuiltinPlugin>& builtinPlugins();

/// A plugin or a resource, with its weight in a score.
struct Weighted {
  std::string name;
  int64_t weight = 1;
  bool operator==(const Weighted&) const = default;
};

/// How NodeResourcesFit scores a node.
struct ScoringStrategy {
  enum class Type { LeastAllocated, MostAllocated, RequestedToCapacityRatio };
  struct Point {
    int64_t utilization = 0;  ///< From 0 to 100, as is `score`.
    int64_t score = 0;
    bool operator==(const Point&) const = default;
  };

  Type type = Type::LeastAllocated;
  std::vector<Weighted> resources{{"cpu"}, {"memory"}};
  std::vector<Point> shape;  ///< In order of utilization. RequestedToCapacityRatio has at least one.
  bool operator==(const ScoringStrategy&) const = default;
};

/// How kube-scheduler treats the pods of one scheduler name. The members' defaults are those of the plugins' arguments.
struct SchedulerProfile {
  std::string schedulerName{kDefaultScheduler};
  std::vector<std::string> filters;  ///< In the order in which they run.
  std::vector<Weighted> scores;
  bool preempts = true;
  int64_t percentageOfNodesToScore = 0;  ///< With 0, it follows from the size of the cluster.

  /// What Allot doesn't model, each as a phrase such as "the plugin Coscheduling".
  std::vector<std::string> unknownFilters;      ///< These can keep a pod off a node.
  std::vector<std::string> unknownPostFilters;  ///< These can make room for a pod that fits nowhere.
  std::vector<std::string> unknownScores;       ///< These only weigh in the choice among nodes.

  ScoringStrategy scoringStrategy;
  std::vector<std::string> ignoredResources, ignoredResourceGroups;
  std::vector<Weighted> balancedResources{{"cpu"}, {"memory"}};

  std::vector<NodeSelectorTerm> addedAffinity;
  std::vector<PreferredNodeTerm> addedPreferences;

  /// For pods that have no topology spread constraints of their own. These have no selector.
  std::vector<TopologySpreadConstraint> defaultSpread, defaultSoftSpread;
  bool hasSystemSpread = true;  ///< The default constraints are kube-scheduler's own.

  int64_t hardPodAffinityWeight = 1;
  bool ignoresPreferredTermsOfExistingPods = false;

  bool hasFilter(std::string_view plugin) const { return std::ranges::find(filters, plugin) != filters.end(); }
  bool operator==(const SchedulerProfile&) const = default;
};

/// What kube-scheduler does without a configuration.
const SchedulerProfile& defaultProfile();

constexpr std::string_view kHostnameTopologyKey = "kubernetes.io/hostname";

/// A server that kube-scheduler asks about the pods of every profile.
struct SchedulerExtender {
  bool onlyScores = false;
  std::vector<std::string> managedResources;  ///< If there are any, it is asked only about pods that use one.
};

/// It has no name, so a snapshot holds at most one.
struct SchedulerConfiguration : Object {
  static constexpr std::string_view kKind = "KubeSchedulerConfiguration";
  std::vector<SchedulerProfile> profiles;
  std::vector<SchedulerExtender> extenders;
};

}  // namespace allot
