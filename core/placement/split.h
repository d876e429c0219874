#pragma once

#include <map>

#include "core/model/kinds/policy.h"
#include "core/model/snapshot.h"

namespace allot {

/// The subset that the pod was assigned to, else the first that holds `node`, which may be null.
std::optional<size_t> subsetOf(const Policy& policy, const Pod& pod, const Node* node);

/// Whether a subset that holds `pods` of the policy's `total`, the new pod included, may take no more.
bool isFull(const Subset& subset, int64_t pods, int64_t total);

/// The split that as many pods would have, placed afresh with room everywhere.
std::vector<int64_t> idealSplit(const Policy& policy, int64_t total);
/// A subset without a ratio has what the others leave.
double shareOf(const Policy& policy, size_t subset);

/// The pod-template-hash of a Deployment's pod; otherwise empty.
std::string_view revisionOf(const Pod& pod);

/// How the pods of one policy lie.
class Split {
 public:
  struct Counts {
    int64_t total = 0;
    std::vector<int64_t> pods, waiting;  ///< By subset. A waiting pod is in both.
  };

  explicit Split(const Policy& policy) : subsets_(policy.subsets.size()) {}

  void count(const Pod& pod, std::optional<size_t> subset, bool waiting, int change);
  /// Without the other revisions of the pod's Deployment, or a rollout would push all into the last subset.
  Counts seenBy(const Pod& pod) const;
  Counts all() const { return seenBy({}); }

 private:
  size_t subsets_;
  std::map<std::pair<std::string, std::string>, Counts> byRevision_;
};

/// The pods that `policy` governs and that hold a place in their workload.
std::vector<const Pod*> podsOf(const Snapshot& snapshot, const Policy& policy);

/// The deletion cost of each of the pods, all of one policy. The lowest is scaled in first.
std::map<const Pod*, int64_t> deletionCosts(const Snapshot& snapshot, const Policy& policy,
                                            const std::vector<const Pod*>& pods);

/// The pod as its controller would make it again: on no node, and free of what the policy added.
Pod replacementOf(const Pod& pod);

}  // namespace allot
