#pragma once

#include "core/sizing/recommend.h"

namespace allot {

struct PatchOptions {
  bool requestsOnly = false;
  double minChange = 0.1;  ///< A smaller share of a figure is not worth a rollout.
};

/// Whether the request or the limit differs by `minChange`, and by more than a trifle.
bool isWorthChanging(std::string_view resource, const Size& from, const Size& to, double minChange);

/// The figures that a patch for these recommendations would set. What it has to leave out is noted in them.
PodSize changeFor(std::vector<Recommendation>& recommendations, const PatchOptions& options);

/// `change`, without each resource of which it raises a figure.
PodSize onlyCuts(PodSize change, const std::vector<Recommendation>& recommendations);

/// The keys that lead from the top of a workload to its pod's spec. Empty for a Job, whose template is immutable, and
/// for a custom kind, which takes no strategic merge patch.
std::vector<std::string_view> pathToPodSpec(std::string_view kind);

}  // namespace allot
