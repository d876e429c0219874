#pragma once

#include <set>
#include <string>

#include "core/model/kinds/policy.h"
#include "core/model/snapshot.h"

namespace allot {

/// Tells which pods the scheduler treats alike, so that one diagnosis serves them all.
class Likeness {
 public:
  explicit Likeness(const Snapshot& snapshot);

  /// Equal for pods that are alike. `policy` is the one that governs the pod, or null.
  std::string keyOf(const Pod& pod, const Policy* policy) const;

 private:
  /// Each pod of a Job has labels of its own. Only those count that an anti-affinity or the pod's own terms read.
  std::set<std::string> antiAffinityKeys_;
};

}  // namespace allot
