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
  int64_t outside = 0;  ///< On a node of no subset.
  std::vector<PolicyProblem> problems;
};

PolicyReport reportOn(const Snapshot& snapshot, const Policy& policy);

/// `maxReplicas` less its pods, or "-".
std::string missingReplicas(const Subset& subset, int64_t pods);

/// Those that need no cluster.
std::vector<PolicyProblem> problemsOfSpec(const Policy& policy);

}  // namespace allot
