#pragma once

#include "core/sizing/patch.h"

namespace allot {

/// All that is recommended for one workload.
struct SizingAdvice {
  SizingSubject subject;
  std::vector<Recommendation> containers;
  PodSize change;                  ///< What its patch sets. Empty where it has none.
  std::optional<Verdict> verdict;  ///< Of applying the patch. Empty where there was nothing to try.
  std::string problem;             ///< Why the patch is not whole, or why Allot can't tell. It may be about nodes.
  std::vector<std::string> notes;
};

/// Gives each workload its patch, and plays that through admission, its rollout and the scheduler: first alone, and
/// then with all the others. A patch that fails is cut down to what it lowers, or else taken away.
void addCheckedPatches(const Snapshot& snapshot, std::vector<SizingAdvice>& all, const PatchOptions& options);

}  // namespace allot
