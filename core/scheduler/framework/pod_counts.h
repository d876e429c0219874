#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/scheduler/framework/node_set.h"
#include "core/scheduler/framework/pod_matcher.h"
#include "core/scheduler/framework/pod_tally.h"
#include "core/scheduler/framework/selector_index.h"

namespace allot {

/// Counts the pods on each node that some matchers select.
///
/// The first selector that requires a label makes it index all pods by that label. After that, a new selector costs
/// only the pods that have the value it asks for, and its counts are kept up to date as pods come and go.
class PodCounts {
 public:
  using PodsOnNodes = std::vector<std::vector<const Pod*>>;
  enum class Terminating { Count, Skip };

  /// `pods` is by NodeId, and must outlive it.
  PodCounts(const PodsOnNodes& pods, Index<Namespace> namespaces) : pods_(pods), namespaces_(namespaces) {}

  /// There must be a matcher. The result is kept up to date for as long as the caller holds it.
  PodTallyPtr count(std::vector<PodMatcher> matchers, Terminating terminating);

  void podMoved(const Pod& pod, NodeId node, int change);
  void nodeAdded(NodeId node);

 private:
  struct Counts {
    std::string key;
    std::vector<PodMatcher> matchers;
    Terminating terminating = Terminating::Count;
    std::shared_ptr<PodTally> tally;
  };
  struct BoundPod {
    const Pod* pod;
    NodeId node;
    auto operator<=>(const BoundPod&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  /// Some pods in no order. To remove one takes no search through all.
  class BoundPods {
   public:
    void add(BoundPod pod) { pods_.push_back(pod); }
    void remove(BoundPod pod);
    const std::vector<BoundPod>& all();

   private:
    std::vector<BoundPod> pods_;
    std::vector<BoundPod> removed_;  ///< These are still in `pods_`.
  };
  /// The pods that have one label: by its value, then by namespace.
  using PodsByValue = std::unordered_map<std::string, ByName<BoundPods>>;
  /// Some of the lists in a PodsByValue.
  struct Shortlist {
    std::vector<const std::vector<BoundPod>*> lists;
    size_t pods = 0;
  };

  PodsByValue& podsWithLabel(const std::string& key);
  Shortlist podsThatMeet(const Requirement& requirement, const PodMatcher& matcher);
  /// It holds all the pods that `matcher` selects. Empty where the selector requires no label's value.
  std::optional<Shortlist> shortlistFor(const PodMatcher& matcher);
  void keep(Counts counts);
  void dropUnusedCounts();
  void countAfresh(Counts& counts);
  void add(Counts& counts, const Pod& pod, NodeId node, int change) const;

  const PodsOnNodes& pods_;
  Index<Namespace> namespaces_;
  ByName<PodsByValue> byLabel_;
  std::vector<Counts> kept_;
  std::unordered_map<std::string, size_t> keptByKey_;
  SelectorIndex keptBySelector_;
};

}  // namespace allot
