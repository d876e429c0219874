#include <algorithm>

#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

/// The domains of one topology that hold at least one of some pods.
class OccupiedDomains {
 public:
  OccupiedDomains(const ClusterState& cluster, const std::string& topologyKey, const std::vector<int>& podsByNode)
      : topology_(cluster.topology(topologyKey)), occupied_(topology_.domains.size()) {
    for (const NodeId node : cluster.nodes()) {
      if (podsByNode[node] > 0 && hasLabel(node)) occupied_[topology_.domainOf[node]] = 1;
    }
  }

  bool hasLabel(NodeId node) const { return topology_.domainOf[node] != Topology::kNoLabel; }
  bool contains(NodeId node) const { return hasLabel(node) && occupied_[topology_.domainOf[node]] != 0; }
  bool empty() const { return std::ranges::count(occupied_, 1) == 0; }

 private:
  const Topology& topology_;
  std::vector<char> occupied_;
};

}  // namespace

/// Applies required pod affinity and anti-affinity: the pod's own, and the anti-affinity of pods that run already.
class InterPodAffinity final : public Plugin {
 public:
  explicit InterPodAffinity(const PluginContext& context) : Plugin(context, {.name = "InterPodAffinity"}) {
    for (const NodeId node : cluster().nodes()) {
      for (const Pod* pod : cluster().podsOn(node)) podMoved(*pod, node, 1);
    }
  }

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (pod.bypassesScheduler()) return;
    if (!pod.constraints->affinity.empty()) applyAffinity(pod, candidates);
    for (const PodAffinityTerm& term : pod.constraints->antiAffinity) {
      const auto& unwanted = cluster().countPods({PodMatcher(term, pod.pod)}, ClusterState::Terminating::Count);
      keepAwayFrom(unwanted, term.topologyKey, reason::kPodAntiAffinity, "node(s) didn't match pod anti-affinity rules",
                   candidates);
    }
    for (const auto& entry : existingTerms_) {
      const AntiAffinityTerm& term = entry.second;
      if (!cluster().matches(term.matcher, pod.pod)) continue;
      keepAwayFrom(term.ownersByNode, term.topologyKey, reason::kExistingAntiAffinity,
                   "node(s) didn't satisfy existing pods anti-affinity rules", candidates);
    }
  }

  std::string remedy(const PodToPlace& /*pod*/, const Node& node, const Obstacle& obstacle) const override {
    if (obstacle.reason.code != reason::kExistingAntiAffinity) return "loosen its pod affinity or anti-affinity";
    return "move the pod whose anti-affinity keeps it off " + node.name;
  }

  void podMoved(const Pod& pod, NodeId node, int change) override {
    for (const PodAffinityTerm& term : pod.constraints->antiAffinity) {
      PodMatcher matcher(term, pod);
      const std::string key = term.topologyKey + "|" + matcher.key();
      AntiAffinityTerm* known = lookup(existingTerms_, key);
      if (known == nullptr) {
        AntiAffinityTerm added{std::move(matcher), term.topologyKey, std::vector<int>(cluster().idLimit())};
        known = &existingTerms_.emplace(key, std::move(added)).first->second;
      }
      known->ownersByNode[node] += change;
    }
  }

  void nodeAdded(NodeId node) override {
    for (auto& entry : existingTerms_) setEntry(entry.second.ownersByNode, node, 0);
  }

 private:
  /// A term that pods on nodes have. All the replicas of a workload share one.
  struct AntiAffinityTerm {
    PodMatcher matcher;
    std::string topologyKey;
    std::vector<int> ownersByNode;
  };

  /// As in kube-scheduler, a pod counts for the terms only if it matches all of them.
  void applyAffinity(const PodToPlace& pod, Candidates& candidates) const {
    const std::vector<PodAffinityTerm>& terms = pod.constraints->affinity;
    std::vector<PodMatcher> matchers;
    matchers.reserve(terms.size());
    for (const PodAffinityTerm& term : terms) matchers.emplace_back(term, pod.pod);
    const bool matchesItself =
        std::ranges::all_of(matchers, [&](const PodMatcher& matcher) { return cluster().matches(matcher, pod.pod); });
    const std::vector<int>& wanted = cluster().countPods(std::move(matchers), ClusterState::Terminating::Count);

    std::vector<OccupiedDomains> domainsOfTerm;
    domainsOfTerm.reserve(terms.size());
    for (const PodAffinityTerm& term : terms) domainsOfTerm.emplace_back(cluster(), term.topologyKey, wanted);
    // The first of a group of pods that want to be together may go to any node that has the labels.
    const bool isFirst = matchesItself && std::ranges::all_of(domainsOfTerm, &OccupiedDomains::empty);

    for (size_t i = 0; i < terms.size(); ++i) {
      const OccupiedDomains& domains = domainsOfTerm[i];
      candidates.ruleOut([&](NodeId node) { return isFirst ? !domains.hasLabel(node) : !domains.contains(node); },
                         [&] {
                           return Reason(reason::kPodAffinity, terms[i].topologyKey,
                                         "node(s) didn't match pod affinity rules");
                         });
    }
  }

  void keepAwayFrom(const std::vector<int>& podsByNode, const std::string& topologyKey, std::string_view code,
                    const char* text, Candidates& candidates) const {
    const OccupiedDomains domains(cluster(), topologyKey, podsByNode);
    candidates.ruleOut([&](NodeId node) { return domains.contains(node); },
                       [&] { return Reason(code, topologyKey, text); });
  }

  ByName<AntiAffinityTerm> existingTerms_;
};

template std::unique_ptr<Plugin> makePlugin<InterPodAffinity>(const PluginContext&);

}  // namespace allot
