#pragma once

#include "core/model/sizes.h"
#include "core/model/snapshot.h"

namespace allot {

/// What one resource of a container may be.
struct SizeBounds {
  struct Bound {
    Amount amount;
    std::string setBy;  ///< Such as "the LimitRange limits".
  };
  std::optional<Bound> min, maxRequest, maxLimit;
  std::optional<double> maxRatio;  ///< Of the limit to the request.

  void raiseMin(const Bound& bound);
  void lowerMaxRequest(const Bound& bound);
  /// It holds for the request too.
  void lowerMax(const Bound& bound);

  /// The nearest size within them. It adds a note for each bound that has changed something.
  Size hold(std::string_view resource, Size size, std::vector<std::string>& notes) const;
};

/// Those of a namespace's LimitRanges.
SizeBounds boundsIn(const Snapshot& snapshot, std::string_view ns, std::string_view resource);

/// The most that any node offers of each resource.
Amounts largestNodeOf(const Snapshot& snapshot);

}  // namespace allot
