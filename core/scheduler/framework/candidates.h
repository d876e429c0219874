#pragma once

#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include "core/scheduler/framework/diagnosis.h"

namespace allot {

/// The nodes that a filter is asked about. A filter states each of its rules once, through `ruleOut`, and the same
/// statement serves two questions: which nodes are left, and why the others are not.
class Candidates {
 public:
  /// Nodes that are ruled out are removed from `nodes`, and no reason is ever made.
  explicit Candidates(NodeSet& nodes) : remaining_(&nodes) {}
  /// No node is removed. Each failure is added to `diagnosis`, in the name of `plugin`.
  Candidates(Diagnosis& diagnosis, const PluginTraits& plugin) : diagnosis_(&diagnosis), plugin_(&plugin) {}

  /// Rules out each node for which `fails(node)` is true. `why()` makes the Reason, which is the same for all of them.
  template <class Fails, class Why>
  void ruleOut(Fails fails, Why why) {
    ruleOut(fails, why, [](NodeId) { return Amount(); });
  }

  /// As above, for a resource. `missing(node)` says how much of it the node lacks.
  template <class Fails, class Why, class Missing>
  void ruleOut(Fails fails, Why why, Missing missing) {
    if (diagnosis_ == nullptr) {
      removeNodes(*remaining_, fails);
      return;
    }
    std::optional<Diagnosis::ReasonId> reason;
    const NodeSet& nodes = diagnosis_->nodes();
    for (size_t position = 0; position < nodes.size(); ++position) {
      if (!fails(nodes[position])) continue;
      if (!reason) reason = diagnosis_->addReason(*plugin_, why());
      diagnosis_->addFailure(position, *reason, missing(nodes[position]));
    }
  }

  /// For a rule whose reasons differ from node to node. Rules out each node for which `reasonsFor(node)` gives any.
  template <class ReasonsFor>
  void ruleOutEach(ReasonsFor reasonsFor) {
    ruleOutEach(reasonsFor, [](NodeId, NodeId) { return false; });
  }

  /// As above, but quicker where thousands of nodes fail in one way. `failAlike(a, b)` is true only if the two nodes
  /// have the same reasons.
  template <class ReasonsFor, class FailAlike>
  void ruleOutEach(ReasonsFor reasonsFor, FailAlike failAlike) {
    if (diagnosis_ == nullptr) {
      std::erase_if(*remaining_, [&](NodeId node) { return !reasonsFor(node).empty(); });
      return;
    }
    const NodeSet& nodes = diagnosis_->nodes();
    std::optional<NodeId> lastFailed;
    std::vector<Diagnosis::ReasonId> itsReasons;
    for (size_t position = 0; position < nodes.size(); ++position) {
      if (!lastFailed || !failAlike(*lastFailed, nodes[position])) {
        std::vector<Reason> reasons = reasonsFor(nodes[position]);
        if (reasons.empty()) continue;
        lastFailed = nodes[position];
        itsReasons.clear();
        for (Reason& reason : reasons) itsReasons.push_back(diagnosis_->addReason(*plugin_, std::move(reason)));
      }
      for (const Diagnosis::ReasonId reason : itsReasons) diagnosis_->addFailure(position, reason, Amount());
    }
  }

  /// Rules out all nodes for a reason that is about the pod alone, as a PreFilter does. Only the first such reason is
  /// reported.
  void rejectPod(Reason reason) {
    if (diagnosis_ == nullptr) {
      remaining_->clear();
    } else {
      diagnosis_->rejectPod(diagnosis_->addReason(*plugin_, std::move(reason)));
    }
  }
  template <std::invocable Why>
  void rejectPod(Why why) {
    rejectPod(why());
  }

 private:
  NodeSet* remaining_ = nullptr;
  Diagnosis* diagnosis_ = nullptr;
  const PluginTraits* plugin_ = nullptr;
};

}  // namespace allot
