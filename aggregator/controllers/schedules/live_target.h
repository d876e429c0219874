#pragma once

#include <cstdint>
#include <string>

#include "aggregator/controllers/schedules/firing_intent.h"
#include "aggregator/runtime/controller.h"
#include "core/scaling/scale.h"

namespace allot {

/// What a schedule scales, as it has just been read from the API server.
struct LiveTarget {
  struct Location {
    std::string collection;  ///< The path of the objects of its kind in its namespace.
    std::string name;
    std::string version;

    std::string path() const;
  };

  Scale scale;
  Location workload;
  Location hpa;  ///< Empty unless the schedule's target is an HPA.
};

/// Throws with the API server's words.
LiveTarget readTarget(const runtime::Apply& apply, const Schedule& schedule);

// These two apply only to the version that was read.
runtime::Action setHpaBounds(const LiveTarget& target, Bounds bounds);
runtime::Action setReplicas(const LiveTarget& target, int64_t replicas);

// Whether the intent's write to the HPA, or to the workload, was made, even if somebody has undone it since. Where the
// API server no longer remembers, any size other than the one from before the firing counts as yes.
bool boundsWereWritten(const runtime::Apply& apply, const LiveTarget& target, const FiringIntent& intent);
bool replicasWereWritten(const runtime::Apply& apply, const LiveTarget& target, const FiringIntent& intent);

}  // namespace allot
