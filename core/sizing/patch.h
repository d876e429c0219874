#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/sizing/recommend.h"

namespace allot {

/// A change to the resources of one container in a workload's pod template.
struct ResourcesPatch {
  /// The keys that lead from the top of the workload to the list that holds the container, such as `spec`, `template`,
  /// `spec` and `containers`.
  std::vector<std::string_view> path;
  std::string container;
  Millicores cpuRequest;
  std::optional<Millicores> cpuLimit;  ///< Empty where the container has no CPU limit, and gets none.
  Bytes memoryRequest;                 ///< A whole number of mebibytes, as is `memoryLimit`.
  Bytes memoryLimit;
};

/// The patch that applies `recommendation` to a workload of this kind. It is empty where there is nothing to change,
/// or where the kind's pod template can't be patched.
std::optional<ResourcesPatch> patchFor(std::string_view kind, const Recommendation& recommendation);

}  // namespace allot
