#pragma once

#include "core/plans/trial.h"

namespace allot::plans {

/// Room that the cluster has today, and would lack after a plan.
struct Shortage {
  Reason reason;  ///< It has an object's key as its subject.
  ConstraintsPtr constraints = noConstraints();
  Amounts requests;  ///< Of each of the pods.
  int64_t pods = 1;
  std::optional<std::string> darkDomain;  ///< The nodes that have this value of the label to survive are no help.
};

/// What a plan must leave room for: the coming week's scheduled firings, and perhaps an outage. Where the cluster lacks
/// room for one of them today, the plan must not make that worse.
class Reserves {
 public:
  /// `surviveLabel` may be empty. `snapshot` and `gaps` must outlive it.
  Reserves(const Snapshot& snapshot, std::string surviveLabel, Gaps& gaps);

  /// The largest shortage that the steps so far would leave.
  std::optional<Shortage> shortageAfter(Trial& trial) const;
  const std::string& surviveLabel() const { return surviveLabel_; }

 private:
  std::optional<Shortage> shortageOfFirings(const Snapshot& after) const;
  std::optional<Shortage> shortageInOutage(const Snapshot& after) const;

  const std::string surviveLabel_;
  Gaps& gaps_;
  std::vector<int64_t> pendingByFiring_;
  ByName<int64_t> pendingByDomain_;
};

}  // namespace allot::plans
