#pragma once

#include "core/placement/split.h"

namespace allot {

/// What is wrong with a policy, whatever its pods' split.
struct PolicyProblem {
  std::string_view type;
  std::string message, advice;
};

struct PolicyReport {
  struct OfSubset {
    int64_t pods = 0, waiting = 0;
    Amounts requested;  ///< By the policy's pods.
  };
  std::vector<OfSubset> subsets;
  int64_t gated = 0;
  int64_t outside = 0;  ///< Pods on a node that is in no subset.
  std::vector<PolicyProblem> problems;
};

PolicyReport reportOn(const Snapshot& snapshot, const Policy& policy);

/// How many more pods the subset may take, or "-" where it has no `maxReplicas`.
std::string missingReplicas(const Subset& subset, int64_t pods);

/// The problems that can be seen in the policy alone, without a cluster.
std::vector<PolicyProblem> problemsOfSpec(const Policy& policy);

}  // namespace allot
