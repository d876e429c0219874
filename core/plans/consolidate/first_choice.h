#pragma once

#include "core/plans/consolidate/demands.h"

namespace allot::plans {

/// One way to choose the nodes that stay.
struct Preference {
  /// Of nodes that give the same for their price, the one with the highest value stays.
  double (*valueOf)(const CandidateNode&);
  /// Whether a resource counts for more the scarcer it is.
  bool weighsScarcity = true;
};

/// Keeps the cheapest nodes that meet all demands with `margin` to spare, which is a share of each. `turns` has a
/// number for each candidate. Of nodes that give the same for their price, a lower number comes before the preference.
Going firstChoice(const CandidateNodes& candidates, const Demands& demands, const Preference& preference, double margin,
                  const std::vector<size_t>& turns);

}  // namespace allot::plans
