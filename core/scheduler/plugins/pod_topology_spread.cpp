#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

#include "core/model/notice_codes.h"
#include "core/scheduler/indexes/default_selectors.h"
#include "core/scheduler/indexes/eligible_domains.h"
#include "core/scheduler/indexes/per_template.h"
#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

/// A constraint, with the pods that it counts.
struct Spread {
  const TopologySpreadConstraint* constraint;
  const Topology* topology;
  std::shared_ptr<const EligibleDomains> eligible;
  PodTallyPtr pods;
  bool countsItself;

  const DomainTally& podsInEligibleDomains() const { return pods->in(eligible->topology); }
};

/// Either the DoNotSchedule or the ScheduleAnyway constraints of a pod.
struct Spreads {
  std::vector<Spread> all;
  std::vector<const Topology*> needed;  ///< A node that lacks one of these labels is left out.
};

/// The number of pods that the skew is measured from. While there are fewer domains than `minDomains`, it is 0.
int globalMinimum(const Spread& spread) {
  const std::vector<int>& domains = spread.eligible->domains;
  const DomainTally& pods = spread.podsInEligibleDomains();
  if (std::ssize(domains) < spread.constraint->minDomains || pods.occupied() < domains.size()) return 0;
  int minimum = INT_MAX;
  for (const int domain : domains) minimum = std::min(minimum, pods.byDomain()[domain]);
  return minimum;
}

bool hasOwnConstraints(const PodToPlace& pod) {
  return !pod.constraints->spread.empty() || !pod.constraints->softSpread.empty();
}

/// The nodes that lack the label make one more domain.
size_t countDomains(const Topology& topology, const NodeSet& nodes) {
  const size_t possible = topology.domainLimit + (topology.coversAllNodes ? 0 : 1);
  std::vector<bool> isSeen(topology.domainLimit + 1);
  size_t seen = 0;
  for (size_t i = 0; i < nodes.size() && seen < possible; ++i) {
    const int slot = topology.domainOf[nodes[i]] - Topology::kNoLabel;
    if (!isSeen[slot]) ++seen;
    isSeen[slot] = true;
  }
  return seen;
}

}  // namespace

/// Keeps a pod out of the topology domains in which it would exceed the `maxSkew` of a DoNotSchedule constraint, and
/// scores a node by how few pods the ScheduleAnyway constraints count in its domains. A pod that has no constraints
/// gets those of its profile.
class PodTopologySpread final : public Plugin {
 public:
  explicit PodTopologySpread(const PluginContext& context)
      : Plugin(context, {.name = "PodTopologySpread"}),
        gaps_(context.gaps),
        services_(context.snapshot.all<Service>().health()),
        defaultSelectors_(context.snapshot) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (pod.bypassesScheduler()) return;
    const std::vector<TopologySpreadConstraint>& constraints =
        hasOwnConstraints(pod) ? pod.constraints->spread : profileOf(pod).defaultSpread;
    if (constraints.empty()) return;
    if (!hasOwnConstraints(pod)) {
      gaps_.note(Service::kKind, services_);
      if (!services_.complete()) return;
    }
    const Spreads& spreads = hard_.of(pod, [&] { return spreadsOf(pod, constraints, true); });
    for (const Spread& spread : spreads.all) apply(spread, candidates);
  }

  void score(const PodToPlace& pod, Scores& scores) override {
    const SchedulerProfile& profile = profileOf(pod);
    const std::vector<TopologySpreadConstraint>& constraints =
        hasOwnConstraints(pod) ? pod.constraints->softSpread : profile.defaultSoftSpread;
    if (constraints.empty()) return;
    if (!hasOwnConstraints(pod)) warnOfUnknownServices();
    // With the system's defaults, a node that has no zone is still scored by its hostname.
    const bool needsAllKeys = hasOwnConstraints(pod) || !profile.hasSystemSpread;
    const Spreads& spreads = soft_.of(pod, [&] { return spreadsOf(pod, constraints, needsAllKeys); });
    if (spreads.all.empty()) return;

    scored_ = scores.nodes();
    if (!std::ranges::all_of(spreads.needed, &Topology::coversAllNodes))
      std::erase_if(scored_, [&](NodeId node) { return !hasAllLabels(spreads.needed, node); });
    penalties_.assign(scored_.size(), 0);
    for (const Spread& spread : spreads.all) addPenalties(spread);
    normalize(scores);
  }

  void nodeMoved(NodeId /*node*/, int /*change*/) override {
    eligibleDomains_.clear();
    hard_.clear();
    soft_.clear();
  }

 private:
  Spreads spreadsOf(const PodToPlace& pod, const std::vector<TopologySpreadConstraint>& constraints,
                    bool needsAllKeys) {
    Spreads spreads;
    PodTallyPtr siblings;
    bool isOwnSibling = false;
    if (!hasOwnConstraints(pod)) {
      const PodAffinityTerm term{.selector = defaultSelectors_.of(pod.pod)};
      if (term.selector->empty()) return spreads;
      std::tie(siblings, isOwnSibling) = podsCountedBy(term, pod.pod);
    }
    for (const TopologySpreadConstraint& constraint : constraints) {
      if (needsAllKeys) spreads.needed.push_back(&cluster().topology(constraint.term.topologyKey));
    }
    spreads.all.reserve(constraints.size());
    for (const TopologySpreadConstraint& constraint : constraints) {
      auto [pods, countsItself] =
          siblings ? std::pair(siblings, isOwnSibling) : podsCountedBy(constraint.term, pod.pod);
      spreads.all.push_back({&constraint, &cluster().topology(constraint.term.topologyKey),
                             eligibleDomains_.of(pod.constraints, constraint, spreads.needed), std::move(pods),
                             countsItself});
    }
    return spreads;
  }

  /// The second of the pair says whether the term selects `pod` itself.
  std::pair<PodTallyPtr, bool> podsCountedBy(const PodAffinityTerm& term, const Pod& pod) const {
    std::vector<PodMatcher> matchers;
    const PodMatcher& matcher = matchers.emplace_back(term, pod);
    const bool selectsItself = cluster().matches(matcher, pod);
    // Here, unlike everywhere else in Kubernetes, an empty selector counts no pod.
    if (matcher.hasEmptySelector()) matchers = {PodMatcher(PodAffinityTerm(), pod)};
    return {cluster().countPods(std::move(matchers), ClusterState::Terminating::Skip), selectsItself};
  }

  void warnOfUnknownServices() const {
    if (services_.complete()) return;
    gaps_.warn({notice::kKindIncomplete, ObjectRef{std::string(Service::kKind)},
                "the list of Service objects is incomplete, so the scheduler may choose another node that fits",
                services_.why});
  }

  static void apply(const Spread& spread, Candidates& candidates) {
    const std::string& key = spread.constraint->term.topologyKey;
    const int64_t maxOthers = spread.constraint->maxSkew + globalMinimum(spread) - (spread.countsItself ? 1 : 0);
    const int* pods = spread.podsInEligibleDomains().byDomain().data();
    const int* domainOf = spread.topology->domainOf.data();

    const auto lacksLabel = [=](NodeId node) { return domainOf[node] == Topology::kNoLabel; };
    if (!spread.topology->coversAllNodes) {
      candidates.ruleOut(lacksLabel, [&] {
        return Reason(reason::kTopologyLabel, key,
                      "node(s) didn't match pod topology spread constraints (missing required label)");
      });
    }
    const auto exceedsSkew = [=](NodeId node) { return !lacksLabel(node) && pods[domainOf[node]] > maxOthers; };
    candidates.ruleOut(exceedsSkew, [&] {
      return Reason(reason::kTopologySpread, key, "node(s) didn't match pod topology spread constraints");
    });
  }

  /// A pod weighs more where there are more domains, and a larger `maxSkew` waters the differences down.
  template <class PodsAround>
  void addPenalties(const Spread& spread, size_t domains, PodsAround podsAround) {
    const double weight = std::log(static_cast<double>(domains + 2));
    const auto base = static_cast<double>(spread.constraint->maxSkew - 1);
    const int* domainOf = spread.topology->domainOf.data();
    double* penalty = penalties_.data();
    for (const NodeId node : scored_) {
      if (domainOf[node] != Topology::kNoLabel) *penalty += podsAround(node, domainOf[node]) * weight + base;
      ++penalty;
    }
  }

  void addPenalties(const Spread& spread) {
    // For the hostname, each node is a domain whatever its label says.
    if (spread.constraint->term.topologyKey == kHostnameTopologyKey) {
      const int* pods = spread.pods->byNode().data();
      addPenalties(spread, scored_.size(), [=](NodeId node, int /*domain*/) { return pods[node]; });
    } else if (spread.topology->domainLimit > 0) {
      const int* pods = spread.podsInEligibleDomains().byDomain().data();
      addPenalties(spread, countDomains(*spread.topology, scored_),
                   [=](NodeId /*node*/, int domain) { return pods[domain]; });
    }
  }

  /// The lowest penalty gets the highest score. A node that is not among `scored_` gets 0.
  void normalize(Scores& scores) {
    // No penalty is negative, and `lround` is a call that would take most of the time.
    const auto rounded = [](double penalty) {
      return static_cast<int64_t>(penalty + 0.5);  // NOLINT(bugprone-incorrect-roundings)
    };
    if (scored_.empty()) return scores.giveAll(0);
    int64_t lowest = INT64_MAX;
    int64_t highest = 0;
    for (const double penalty : penalties_) {
      lowest = std::min(lowest, rounded(penalty));
      highest = std::max(highest, rounded(penalty));
    }
    const bool allAreScored = scored_.size() == scores.nodes().size();
    if (lowest == highest && allAreScored) return scores.giveAll(kMaxScore);

    const auto scoreOf = [=](int64_t excess) {
      return excess == 0 ? kMaxScore : kMaxScore * (highest - excess) / highest;
    };
    // Hundreds of nodes have a few penalties between them, and a division is slow.
    std::array<int64_t, 32> byExcess{};
    for (int64_t excess = 0; excess < std::min(highest - lowest + 1, std::ssize(byExcess)); ++excess)
      byExcess[excess] = scoreOf(excess);
    size_t next = 0;
    scores.give([&, lowest, allAreScored](NodeId node) -> int64_t {
      if (!allAreScored && (next == scored_.size() || scored_[next] != node)) return 0;
      const int64_t excess = rounded(penalties_[next++]) - lowest;
      return excess < std::ssize(byExcess) ? byExcess[excess] : scoreOf(excess);
    });
  }

  Gaps& gaps_;
  Health services_;
  DefaultSelectors defaultSelectors_;
  EligibleDomainsIndex eligibleDomains_{cluster()};
  PerTemplate<Spreads> hard_, soft_;
  // These are members so that their memory is reused.
  NodeSet scored_;
  std::vector<double> penalties_;  ///< Of each of `scored_`.
};

template std::unique_ptr<Plugin> makePlugin<PodTopologySpread>(const PluginContext&);

}  // namespace allot
