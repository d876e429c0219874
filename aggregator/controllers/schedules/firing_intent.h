#pragma once

#include <optional>
#include <string>

#include "core/scaling/scale.h"

namespace allot {

/// A firing that is about to change its target. It goes into the schedule's status before the target is
/// written. If the leader then dies, the next one can tell from it whether the write was made.
struct FiringIntent {
  std::string job;
  Time time;
  std::string target;  ///< KIND/NAME
  Scale before;
  Scale after;
  /// The versions at which `before` was read. The writes are made on condition of these.
  std::string workloadVersion;
  std::string hpaVersion;
  std::optional<Headroom> headroom;  ///< What the schedule keeps once the HPA has been written.
};

}  // namespace allot
