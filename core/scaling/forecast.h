#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/reason.h"
#include "core/model/snapshot.h"
#include "core/scaling/firing.h"

namespace allot {

/// A forecast stops, and is not `complete`, once it has played this many firings or moved this many pods.
constexpr int64_t kMaxForecastFirings = 50'000;
constexpr int64_t kMaxForecastMoves = 1'000'000;

enum class FiringVerdict { Fits, NeedsNodes, CantFit, Unknown };
std::string_view nameOf(FiringVerdict verdict);

/// A workload right after a firing.
struct FiringForecast {
  Firing firing;
  FiringVerdict verdict = FiringVerdict::Unknown;
  int64_t running = 0;
  int64_t pending = 0;  ///< Replicas without a node, including those that a quota or a policy's bound holds back.
  ByName<int64_t> subsets;
  Reasons reasons;  ///< What runs out.
  /// How many more nodes like `like` it would take. Empty where the pods could use no existing kind of node.
  std::optional<int64_t> nodesNeeded;
  ConstraintsPtr constraints;  ///< Of each of its pods, as are the `requests`. Both are null where it is unknown.
  std::shared_ptr<const EffectiveRequests> requests;
  std::string like;  ///< Of the nodes that the pods could use, the one that holds the most of them.
};

struct Forecast {
  std::vector<FiringForecast> prospects;
  Notices notices;  ///< With those of `gaps`.
  Gaps gaps;
  bool complete = true;
};

/// Plays all schedules together against the snapshot. Each firing moves only the pods that it adds or removes.
Forecast forecast(const Snapshot& snapshot, const Zone& zone, Time from, Time until);

}  // namespace allot
