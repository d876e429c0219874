#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/model/kinds/policy.h"
#include "core/model/snapshot.h"

// How the pods of a ResourcePolicy are split over its subsets.
namespace allot {

/// The active pods that `policy` governs, oldest first.
std::vector<const Pod*> podsOf(const Snapshot& snapshot, const Policy& policy);

/// What the controller recorded on the pod, if it released the pod under this policy. Otherwise null.
const Assignment* assignmentUnder(const Policy& policy, const Pod& pod);
/// The subset that the pod was assigned to. Without an assignment, it is the first subset that contains `node`, which
/// may be null.
std::optional<size_t> subsetOf(const Policy& policy, const Pod& pod, const Node* node);

/// Whether a subset that has `pods` may take no more. `total` is the number of the policy's pods, with the new one.
bool isFull(const Subset& subset, int64_t pods, int64_t total);
/// The pods in each subset, if `total` pods were placed afresh and there was room everywhere.
std::vector<int64_t> idealSplit(const Policy& policy, int64_t total);
/// The subset's share of the pods, and at least 1%. A subset without a ratio has the share that the others leave.
double shareOf(const Policy& policy, size_t subset);

/// The pod's constraints, with the subset's node selector and tolerations added.
ConstraintsPtr constraintsInSubset(const Pod& pod, const Subset& subset);
/// The pod as its controller would create it again: on no node, and without what a policy added to it.
Pod replacementOf(const Pod& pod);

/// The template's hash of a Deployment's or a Rollout's pod. For any other pod it is empty.
std::string_view revisionOf(const Pod& pod);

/// Counts the pods of one policy by subset.
class Split {
 public:
  struct Counts {
    int64_t total = 0;
    std::vector<int64_t> pods;     ///< By subset.
    std::vector<int64_t> waiting;  ///< By subset: those of `pods` that have no node.
  };

  explicit Split(const Policy& policy) : subsets_(policy.subsets.size()) {}

  /// `change` is 1 for a pod that comes, and -1 for one that goes.
  void count(const Pod& pod, std::optional<size_t> subset, bool waiting, int change);
  /// The counts that decide where `pod` goes. Other revisions of its Deployment are left out. If they counted, a
  /// rollout would find the first subsets full of old pods, and would push all new pods into the last.
  Counts seenBy(const Pod& pod) const;
  Counts all() const { return seenBy({}); }

 private:
  size_t subsets_;
  /// By Deployment and revision. All other pods are under one key of two empty strings.
  std::map<std::pair<std::string, std::string>, Counts> byRevision_;
};

}  // namespace allot
