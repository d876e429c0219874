#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/gaps.h"
#include "core/scheduler/framework/diagnosis.h"

namespace allot {

/// Whether a pod runs or would run, and if not, why.
struct Explanation {
  struct OnNode {
    std::string node;
    std::vector<Obstacle> obstacles;
    /// The pods behind a host port or an anti-affinity, as NAMESPACE/NAME. Only the first few are named.
    std::vector<std::string> blockedBy;
    std::vector<std::string> heldFor;  ///< The nominated pods that keep their room on it.
  };
  struct Victim {
    std::string ns, pod, node;
  };
  /// The counts of a FailedScheduling Event.
  struct Availability {
    int64_t feasible = 0;
    int64_t nodes = 0;
    Reasons reasons;

    std::string text() const;
  };

  std::vector<OnNode> nodes;         ///< The node that is nearest to fitting comes first.
  std::optional<Reason> cause;       ///< What most keeps it from running. Empty where Allot knows of nothing that does.
  std::string summary;               ///< For a pod without a node, as kube-scheduler would put it.
  std::vector<std::string> details;  ///< More sentences.
  std::string subset;
  std::vector<Victim> victims;  ///< The pods that it preempts.
  std::string change;           ///< The smallest change after which the pod fits. Empty where none is needed or known.
  Notices notes;
  Gaps gaps;

  // What the sentences above were made from, for `limitedExplanation`.
  bool isBound = false;
  std::optional<Availability> availability;
  std::vector<Reason> refusals;
  std::vector<std::string> ownDetails;

  /// Adds a detail that speaks only of the pod's own namespace, and so may be shown to a limited caller.
  void addOwnDetail(const std::string& sentence);
  Verdict verdict() const { return gaps.verdict(!cause); }
};

}  // namespace allot
