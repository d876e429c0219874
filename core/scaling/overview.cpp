#include "core/scaling/overview.h"

#include <set>

#include "core/scaling/timeline.h"

namespace allot {

void makeOverview(const Snapshot& snapshot, const Zone& zone, Time from, Time until, std::vector<FiringForecast>& all) {
  Timeline timeline(snapshot, zone, from);
  for (auto firings = timeline.next(until); !firings.empty(); firings = timeline.next(until)) {
    for (Firing& firing : firings) {
      if (!firing.skipReason.empty()) all.push_back({std::move(firing)});
    }
  }
  std::ranges::stable_sort(all, {}, [](const FiringForecast& it) { return it.firing.time; });
  std::set<std::tuple<const Schedule*, Time, FiringVerdict, bool, int64_t>> seen;
  std::vector<FiringForecast> kept;
  for (FiringForecast& it : all) {
    const Firing& firing = it.firing;
    if (seen.emplace(firing.schedule, floorTo(firing.time, 15min), it.verdict, firing.skipped(), firing.size).second)
      kept.push_back(std::move(it));
  }
  all = std::move(kept);
}

}  // namespace allot
