#pragma once

#include <string>

#include "aggregator/runtime/event.h"
#include "aggregator/store/records/decisions.h"
#include "core/placement/enforcement.h"

namespace allot {

/// What history and an Event say about one thing that was decided for a pod.
struct DecisionReport {
  history::PodDecision record;
  runtime::Event event;
};

DecisionReport reportRelease(const PlacementActions::Release& release, Time time);
/// The pod stays gated, because no subset may take it yet.
DecisionReport reportHold(const Pod& pod, const Decision& decision, Time time);
/// The pod is deleted. `decision` is that for the pod which will replace it.
DecisionReport reportReplacement(const Pod& pod, const Decision& decision, Time time);
/// The API server would not let us change the pod.
runtime::Event refusalEvent(const Pod& pod, const std::string& why, Time time);

}  // namespace allot
