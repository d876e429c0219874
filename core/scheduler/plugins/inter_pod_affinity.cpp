#include <algorithm>

#include "core/scheduler/indexes/existing_terms.h"
#include "core/scheduler/indexes/per_template.h"
#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

/// One of a pod's own terms, with the pods that it selects.
struct TermWithPods {
  PodTallyPtr pods;
  TopologyPtr topology;
  bool readsNamespaceLabels = false;

  const DomainTally& byDomain() const { return pods->in(topology); }
};

/// A pod's own terms, each list in the order of its constraints.
struct OwnTerms {
  std::vector<TermWithPods> affinity, antiAffinity, preferred;
  bool matchesOwnAffinity = false;
};

}  // namespace

/// Applies pod affinity and anti-affinity in both directions: the pod's own terms, and those of the pods on nodes that
/// select it. Required terms filter, and preferred ones score.
class InterPodAffinity final : public Plugin {
 public:
  explicit InterPodAffinity(const PluginContext& context)
      : Plugin(context, {.name = "InterPodAffinity"}),
        gaps_(context.gaps),
        namespaces_(context.snapshot.all<Namespace>()) {
    for (const NodeId node : cluster().nodes()) {
      for (const Pod* pod : cluster().podsOn(node)) existing_.podMoved(*pod, node, 1);
    }
  }

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (pod.bypassesScheduler()) return;
    if (!pod.constraints->affinity.empty()) applyAffinity(pod, candidates);
    if (!pod.constraints->antiAffinity.empty()) applyAntiAffinity(pod, candidates);
    existing_.forEachCandidate(pod.pod, [&](ExistingTerm& term) {
      if (term.role == ExistingTerm::Role::AntiAffinity) applyExistingAntiAffinity(pod.pod, term, candidates);
    });
  }

  void score(const PodToPlace& pod, Scores& scores) override {
    const SchedulerProfile& profile = profileOf(pod);
    const std::vector<WeightedPodAffinityTerm>& preferences = pod.constraints->preferredPods;
    if (profile.ignoresPreferredTermsOfExistingPods && preferences.empty()) return;
    weights_.clear();
    for (size_t i = 0; i < preferences.size(); ++i) {
      addWeights(scores.nodes(), ownTermsOf(pod).preferred[i].byDomain(), preferences[i].weight);
    }
    // A running pod's required affinity draws the pods that it selects, as a preference of `hardPodAffinityWeight`.
    existing_.forEachCandidate(pod.pod, [&](ExistingTerm& term) {
      const int64_t weight = term.role == ExistingTerm::Role::Affinity ? profile.hardPodAffinityWeight : term.weight;
      if (weight != 0 && cluster().matches(term.matcher, pod.pod))
        addWeights(scores.nodes(), existing_.ownersByDomain(term), weight);
    });
    if (weights_.empty()) return;

    const int64_t lowest = std::ranges::min(weights_);
    const int64_t highest = std::ranges::max(weights_);
    if (lowest == highest) return scores.giveAll(0);
    const auto range = static_cast<double>(highest - lowest);
    const int64_t* weight = weights_.data();
    scores.give(
        [&](NodeId) { return static_cast<int64_t>(kMaxScore * (static_cast<double>(*weight++ - lowest) / range)); });
  }

  void podMoved(const Pod& pod, NodeId node, int change) override { existing_.podMoved(pod, node, change); }
  void nodeAdded(NodeId /*node*/) override { existing_.nodeAdded(); }

 private:
  /// For a required term that reads the labels of namespaces. Where those are not known, the term is left out.
  bool knowsNamespaces() const {
    const bool isEmpty = namespaces_.notingGap(gaps_).empty();
    if (namespaces_.health().state != Health::State::NotGiven) return namespaces_.health().complete();
    gaps_.noteNotGiven(Namespace::kKind);
    return !isEmpty;
  }

  TermWithPods withPods(const PodAffinityTerm& term, std::vector<PodMatcher> matchers) const {
    const bool readsNamespaceLabels = std::ranges::any_of(matchers, &PodMatcher::readsNamespaceLabels);
    return {cluster().countPods(std::move(matchers), ClusterState::Terminating::Count),
            cluster().sharedTopology(term.topologyKey), readsNamespaceLabels};
  }

  OwnTerms findOwnTerms(const Constraints& constraints, const Pod& pod) const {
    OwnTerms own;
    // As in kube-scheduler, a pod counts for the terms of an affinity only if it matches all of them.
    std::vector<PodMatcher> matchers;
    matchers.reserve(constraints.affinity.size());
    for (const PodAffinityTerm& term : constraints.affinity) matchers.emplace_back(term, pod);
    for (const PodAffinityTerm& term : constraints.affinity) own.affinity.push_back(withPods(term, matchers));
    own.matchesOwnAffinity =
        std::ranges::all_of(matchers, [&](const PodMatcher& matcher) { return cluster().matches(matcher, pod); });

    for (const PodAffinityTerm& term : constraints.antiAffinity)
      own.antiAffinity.push_back(withPods(term, {PodMatcher(term, pod)}));
    for (const WeightedPodAffinityTerm& preference : constraints.preferredPods)
      own.preferred.push_back(withPods(preference.term, {PodMatcher(preference.term, pod)}));
    return own;
  }

  const OwnTerms& ownTermsOf(const PodToPlace& pod) {
    return ownTerms_.of(pod, [&] { return findOwnTerms(*pod.constraints, pod.pod); });
  }

  void applyAffinity(const PodToPlace& pod, Candidates& candidates) {
    const OwnTerms& own = ownTermsOf(pod);
    if (own.affinity.front().readsNamespaceLabels && !knowsNamespaces()) return;
    // The first of a group of pods that want to be together may go to any node that has the labels.
    const auto selectsNoPod = [](const TermWithPods& term) { return term.byDomain().occupied() == 0; };
    const bool isFirst = own.matchesOwnAffinity && std::ranges::all_of(own.affinity, selectsNoPod);

    for (size_t i = 0; i < own.affinity.size(); ++i) {
      const DomainTally& pods = own.affinity[i].byDomain();
      const std::vector<int>& domainOf = pods.topology()->domainOf;
      candidates.ruleOut(
          [&](NodeId node) { return isFirst ? domainOf[node] == Topology::kNoLabel : pods.around(node) == 0; },
          [&] {
            return Reason(reason::kPodAffinity, pod.constraints->affinity[i].topologyKey,
                          "node(s) didn't match pod affinity rules");
          });
    }
  }

  void applyAntiAffinity(const PodToPlace& pod, Candidates& candidates) {
    const std::vector<TermWithPods>& terms = ownTermsOf(pod).antiAffinity;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (terms[i].readsNamespaceLabels && !knowsNamespaces()) continue;
      const DomainTally& pods = terms[i].byDomain();
      candidates.ruleOut([&](NodeId node) { return pods.around(node) > 0; },
                         [&] {
                           return Reason(reason::kPodAntiAffinity, pod.constraints->antiAffinity[i].topologyKey,
                                         "node(s) didn't match pod anti-affinity rules");
                         });
    }
  }

  void applyExistingAntiAffinity(const Pod& pod, ExistingTerm& term, Candidates& candidates) {
    if (term.matcher.readsNamespaceLabelsFor(pod) && !knowsNamespaces()) return;
    if (!cluster().matches(term.matcher, pod)) return;
    const DomainTally& owners = existing_.ownersByDomain(term);
    candidates.ruleOut([&](NodeId node) { return owners.around(node) > 0; },
                       [&] {
                         return Reason(reason::kExistingAntiAffinity, term.topologyKey,
                                       "node(s) didn't satisfy existing pods anti-affinity rules");
                       });
  }

  void addWeights(const NodeSet& nodes, const DomainTally& pods, int64_t weight) {
    weights_.resize(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) weights_[i] += weight * pods.around(nodes[i]);
  }

  Gaps& gaps_;
  Known<Namespace> namespaces_;
  ExistingTerms existing_{cluster()};
  PerTemplate<OwnTerms> ownTerms_;
  std::vector<int64_t> weights_;  ///< Of each node that is being scored. It is a member so that its memory is reused.
};

template std::unique_ptr<Plugin> makePlugin<InterPodAffinity>(const PluginContext&);

}  // namespace allot
