#pragma once

#include <unordered_map>
#include <vector>

#include "core/scheduler/framework/cluster_state.h"
#include "core/scheduler/framework/selector_index.h"

namespace allot {

/// A term of pod affinity or anti-affinity that pods on nodes have. All the replicas of a workload share one.
struct ExistingTerm {
  enum class Role { Affinity, AntiAffinity, Preference };
  struct Owners {
    NodeId node;
    int count;
  };

  Role role;
  int64_t weight;  ///< Of a preference. It is negative for an anti-affinity.
  PodMatcher matcher;
  std::string topologyKey;
  std::vector<Owners> owners;                 ///< In order of node. No count is 0.
  std::optional<DomainTally> ownersByDomain;  ///< Only for the terms that were asked about lately.
};

/// The terms of the pods on nodes, indexed by the pods that they could select.
class ExistingTerms {
 public:
  explicit ExistingTerms(const ClusterState& cluster) : cluster_(cluster) {}

  void podMoved(const Pod& pod, NodeId node, int change);
  void nodeAdded() { dropDomainTallies(); }

  /// The pods that have the term, in the domains of its topology. The result is valid until the next call.
  const DomainTally& ownersByDomain(ExistingTerm& term);

  /// Calls `visit(term)` for each term that selects `pod`, and for some that don't.
  template <class Visit>
  void forEachCandidate(const Pod& pod, Visit visit) {
    bySelector_.forEachCandidate(pod.labels, [&](size_t id) {
      if (!terms_[id].owners.empty()) visit(terms_[id]);
    });
  }

 private:
  /// The terms of the last pod that had some constraints in some namespace.
  struct Known {
    std::vector<size_t> ids;
    Labels labels;  ///< Those of the pod's labels that its `matchLabelKeys` and `mismatchLabelKeys` name.
  };

  const std::vector<size_t>& idsOf(const Pod& pod);
  size_t idOf(ExistingTerm::Role role, int64_t weight, const PodAffinityTerm& term, const Pod& owner);
  void dropDomainTallies();

  const ClusterState& cluster_;
  std::vector<ExistingTerm> terms_;
  std::vector<size_t> withDomainTally_;
  ByName<size_t> byKey_;
  SelectorIndex bySelector_;
  std::unordered_map<ConstraintsPtr, ByName<Known>> byConstraints_;
};

}  // namespace allot
