#pragma once

#include <memory>
#include <optional>

#include "core/model/selector.h"

namespace allot {

struct Taint {
  std::string key, value, effect;
  bool operator==(const Taint&) const = default;
};

struct Toleration {
  std::string key;  ///< Empty matches every key, and an empty effect every effect.
  std::string op;   ///< Exists, or Equal, which may be left empty.
  std::string value, effect;
  std::optional<int64_t> seconds;
  bool operator==(const Toleration&) const = default;
};
bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint);
bool toleratesAll(const std::vector<Toleration>& tolerations, const std::vector<Taint>& taints);
/// Whether a NoExecute taint evicts the pod, at once or after its `tolerationSeconds`.
bool isEvictedBy(const std::vector<Toleration>& tolerations, const Taint& taint);

/// One alternative of a required node affinity. An empty one matches no node.
struct NodeSelectorTerm {
  Selector labels, fields;
  bool operator==(const NodeSelectorTerm&) const = default;
};

struct PreferredNodeTerm {
  int64_t weight = 0;
  NodeSelectorTerm preference;
  bool operator==(const PreferredNodeTerm&) const = default;
};

struct HostPort {
  std::string ip, protocol;
  int64_t port = 0;
  bool operator==(const HostPort&) const = default;
};

/// Selects pods. Nodes that have the same value of the label `topologyKey` count as one topology domain.
struct PodAffinityTerm {
  std::optional<Selector> selector;  ///< Without one it matches no pod.
  std::vector<std::string> namespaces;
  std::optional<Selector> namespaceSelector;
  std::string topologyKey;
  std::vector<std::string> matchLabelKeys, mismatchLabelKeys;
  bool operator==(const PodAffinityTerm&) const = default;
};

struct WeightedPodAffinityTerm {
  int64_t weight = 0;  ///< Negative for an anti-affinity.
  PodAffinityTerm term;
  bool operator==(const WeightedPodAffinityTerm&) const = default;
};

struct TopologySpreadConstraint {
  PodAffinityTerm term;
  int64_t maxSkew = 1, minDomains = 1;
  bool honorsNodeAffinity = true, honorsNodeTaints = false;
  bool operator==(const TopologySpreadConstraint&) const = default;
};

/// The flags of a Volcano scheduler or controller that runs in this pod.
struct VolcanoFlags {
  bool isScheduler = false;
  std::vector<std::string> schedulerNames, nodeSelector;
  bool operator==(const VolcanoFlags&) const = default;
};

constexpr std::string_view kDefaultScheduler = "default-scheduler";

/// The parts of a pod's spec, besides resources, that decide where it may run.
struct Constraints {
  std::string schedulerName{kDefaultScheduler};
  Labels nodeSelector;
  std::vector<NodeSelectorTerm> nodeAffinity;  ///< Any one must match, unless there are none.
  std::vector<Toleration> tolerations;
  std::vector<HostPort> hostPorts;
  std::vector<PodAffinityTerm> affinity, antiAffinity;
  std::vector<TopologySpreadConstraint> spread;
  std::vector<PreferredNodeTerm> preferredNodes;
  std::vector<WeightedPodAffinityTerm> preferredPods;
  std::vector<TopologySpreadConstraint> softSpread;  ///< Those with `ScheduleAnyway`.
  std::optional<VolcanoFlags> volcano;
  bool operator==(const Constraints&) const = default;
};
using ConstraintsPtr = std::shared_ptr<const Constraints>;
const ConstraintsPtr& noConstraints();

/// Whether a node with this name and these labels matches one of `terms`.
bool matchesAny(const std::vector<NodeSelectorTerm>& terms, const std::string& name, const Labels& labels);
/// Whether a node with this name and these labels matches the nodeSelector and the required node affinity.
bool selectsNode(const Constraints& constraints, const std::string& name, const Labels& labels);

/// A node affinity that matches the nodes which match both `terms` and `more`.
std::vector<NodeSelectorTerm> withRequirements(std::vector<NodeSelectorTerm> terms, const Selector& more);

}  // namespace allot
