#pragma once

#include "core/placement/room.h"
#include "core/scaling/firing.h"

namespace allot {

/// A forecast stops, with `complete` unset, at so many firings or pod moves.
constexpr int64_t kMaxForecastFirings = 50'000, kMaxForecastMoves = 1'000'000;

enum class Verdict { Fits, NeedsNodes, CantFit, Unknown };
std::string_view nameOf(Verdict verdict);

/// A workload right after a firing.
struct FiringForecast {
  Firing firing;
  Verdict verdict = Verdict::Unknown;
  int64_t running = 0;
  int64_t pending = 0;  ///< Replicas without a node, those that a quota or a bound holds back included.
  ByName<int64_t> subsets;
  Reasons reasons;  ///< What runs out.
  /// So many more of the node `like`, the roomiest that the pods could use. Empty where there is none such.
  std::optional<int64_t> nodesNeeded;
  std::string like;
};

struct Forecast {
  std::vector<FiringForecast> prospects;
  Notices notices;
  bool complete = true;
};

/// Plays all schedules together against the snapshot. Each firing moves only the pods that it adds or removes.
Forecast forecast(const Snapshot& snapshot, const Zone& zone, Time from, Time until);

}  // namespace allot
