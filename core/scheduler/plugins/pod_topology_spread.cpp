#include <algorithm>
#include <climits>

#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

/// In place of a count, for a domain none of whose nodes the pod could use.
constexpr int kNotEligible = -1;

/// The number of pods that the skew is measured from. While there are fewer domains than `minDomains`, it is 0.
int globalMinimum(const std::vector<int>& byDomain, int64_t minDomains) {
  int minimum = INT_MAX;
  int64_t eligible = 0;
  for (const int count : byDomain) {
    if (count == kNotEligible) continue;
    ++eligible;
    minimum = std::min(minimum, count);
  }
  return eligible < minDomains ? 0 : minimum;
}

}  // namespace

/// Keeps a pod out of the topology domains in which it would exceed the `maxSkew` of a DoNotSchedule constraint.
class PodTopologySpread final : public Plugin {
 public:
  explicit PodTopologySpread(const PluginContext& context) : Plugin(context, {.name = "PodTopologySpread"}) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (pod.bypassesScheduler()) return;
    for (const TopologySpreadConstraint& spread : pod.constraints->spread) apply(pod, spread, candidates);
  }

  std::string remedy(const PodToPlace& /*pod*/, const Node& /*node*/, const Obstacle& /*obstacle*/) const override {
    return "loosen its topology spread, or label the node for it";
  }

 private:
  /// The matching pods in each domain. Only nodes count that have the keys of all the pod's constraints.
  std::vector<int> countByDomain(const Constraints& constraints, const TopologySpreadConstraint& spread,
                                 const PodMatcher& matcher) const {
    std::vector<const Topology*> allTopologies;
    allTopologies.reserve(constraints.spread.size());
    for (const TopologySpreadConstraint& each : constraints.spread) {
      allTopologies.push_back(&cluster().topology(each.term.topologyKey));
    }
    const bool checksAffinity =
        spread.honorsNodeAffinity && (!constraints.nodeSelector.empty() || !constraints.nodeAffinity.empty());
    const auto isEligible = [&](NodeId id) {
      for (const Topology* topology : allTopologies) {
        if (topology->domainOf[id] == Topology::kNoLabel) return false;
      }
      const Node& node = cluster().node(id);
      if (checksAffinity && !selectsNode(constraints, node.name, node.labels)) return false;
      return !spread.honorsNodeTaints || toleratesAll(constraints.tolerations, node.taints);
    };

    // Here, unlike everywhere else in Kubernetes, an empty selector counts no pod.
    const std::vector<int>* byNode =
        matcher.hasEmptySelector() ? nullptr : &cluster().countPods({matcher}, ClusterState::Terminating::Skip);
    const Topology& topology = cluster().topology(spread.term.topologyKey);
    std::vector<int> byDomain(topology.domains.size(), kNotEligible);
    for (const NodeId id : cluster().nodes()) {
      if (!isEligible(id)) continue;
      int& count = byDomain[topology.domainOf[id]];
      count = std::max(count, 0) + (byNode == nullptr ? 0 : (*byNode)[id]);
    }
    return byDomain;
  }

  void apply(const PodToPlace& pod, const TopologySpreadConstraint& spread, Candidates& candidates) const {
    const std::string& key = spread.term.topologyKey;
    const PodMatcher matcher(spread.term, pod.pod);
    const std::vector<int> byDomain = countByDomain(*pod.constraints, spread, matcher);
    const int itself = cluster().matches(matcher, pod.pod) ? 1 : 0;
    const int64_t maxPods = spread.maxSkew + globalMinimum(byDomain, spread.minDomains);
    const std::vector<int>& domainOf = cluster().topology(key).domainOf;

    const auto lacksLabel = [&](NodeId node) { return domainOf[node] == Topology::kNoLabel; };
    candidates.ruleOut(lacksLabel, [&] {
      return Reason(reason::kTopologyLabel, key,
                    "node(s) didn't match pod topology spread constraints (missing required label)");
    });
    const auto exceedsSkew = [&](NodeId node) {
      return !lacksLabel(node) && std::max(byDomain[domainOf[node]], 0) + itself > maxPods;
    };
    candidates.ruleOut(exceedsSkew, [&] {
      return Reason(reason::kTopologySpread, key, "node(s) didn't match pod topology spread constraints");
    });
  }
};

template std::unique_ptr<Plugin> makePlugin<PodTopologySpread>(const PluginContext&);

}  // namespace allot
