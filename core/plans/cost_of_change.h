#pragma once

#include "core/cost/change.h"
#include "core/placement/what_if/what_if.h"
#include "core/scaling/forecast.h"

namespace allot::plans {

/// Requests count at the mean rates of the nodes that the workload's pods come to or leave. Empty without prices.
std::optional<CostChange> costChangeOf(const Snapshot& snapshot, const Scenario& scenario, const Outcome& outcome);

/// What each firing changes, at the cluster's mean rates, with the nodes that it needs.
class FiringCosts {
 public:
  /// `snapshot` must outlive it.
  explicit FiringCosts(const Snapshot& snapshot);
  /// Empty without prices, and where the firing's pods are not known.
  std::optional<CostChange> of(const FiringForecast& firing) const;

 private:
  const Snapshot& snapshot_;
  Prices prices_;
  MeanRates rates_;
};

}  // namespace allot::plans
