#pragma once

#include "core/model/kinds/builtin.h"
#include "core/model/snapshot.h"

namespace allot {

/// Who runs where, as pod affinity, anti-affinity and topology spread need it. Nodes are known by number.
///
/// The first question about some set of pods goes through all pods; the count is then kept up as pods come and go.
class Neighbours {
 public:
  /// The arguments must outlive it, and `podsOn` must change only along with `note`.
  Neighbours(const std::vector<const Node*>& nodes, const std::vector<std::vector<const Pod*>>& podsOn,
             Index<Namespace> namespaces)
      : nodes_(nodes), podsOn_(podsOn), namespaces_(namespaces) {}

  /// `change` is 1 for a pod that has come, and -1 for one that has gone.
  void note(const Pod& pod, size_t node, int change);

  /// A rule of one pod, worked out for all nodes at once.
  struct Fence {
    std::string_view reason;
    bool isSpread = false;
    const std::vector<int>* zoneOf = nullptr;  ///< For each node; -1 where it lacks the label.
    std::vector<char> closed;                  ///< For each zone.
    std::string_view unlabelled;               ///< The reason for a node without the label. Empty: it may pass.

    /// Empty where the node may take the pod.
    std::string_view against(size_t node) const {
      const int zone = (*zoneOf)[node];
      return zone < 0 ? unlabelled : closed[zone] != 0 ? reason : std::string_view();
    }
  };
  /// In the order in which kube-scheduler checks them. `constraints` stand in for the pod's own.
  std::vector<Fence> fences(const Pod& pod, const Constraints& constraints);

 private:
  /// A term with its owner's namespace and labels filled in.
  struct Match {
    Selector selector;
    std::vector<std::string> namespaces;
    std::optional<Selector> namespaceSelector;
    bool nothing = false;
    std::string key() const;
  };
  struct Tally {
    std::vector<Match> all;  ///< A pod counts where it meets each of these.
    bool skipTerminating = false;
    std::vector<int> onNode;
  };
  /// The pods that keep away from one set of pods.
  struct Shy {
    Match match;
    std::string topologyKey;
    std::vector<int> onNode;
  };
  struct Topology {
    std::vector<int> zoneOf;
    size_t zones = 0;
  };

  static Match resolve(const PodAffinityTerm& term, const Pod& owner);
  bool meets(const Match& match, const Pod& pod) const;
  bool counts(const Tally& tally, const Pod& pod) const;
  const std::vector<int>& tally(std::vector<Match> all, bool skipTerminating);
  const Topology& topology(const std::string& key);
  /// Closes the zones in which `onNode` has a pod.
  Fence occupied(std::string_view reason, const std::string& key, const std::vector<int>& onNode);
  Fence spreadFence(const Pod& pod, const Constraints& constraints, const TopologySpreadConstraint& spread);
  void addAffinity(const Pod& pod, const Constraints& constraints, std::vector<Fence>& fences);

  const std::vector<const Node*>& nodes_;
  const std::vector<std::vector<const Pod*>>& podsOn_;
  Index<Namespace> namespaces_;
  ByName<Tally> tallies_;
  ByName<Shy> shy_;
  ByName<Topology> topologies_;
};

}  // namespace allot
