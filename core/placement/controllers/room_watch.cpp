#include "core/placement/controllers/room_watch.h"

#include <algorithm>
#include <set>

namespace allot {

RoomWatch::RoomWatch(Simulation& simulation, const Pod& pod) : passesStaticFilters_(simulation.cluster().idLimit()) {
  const Diagnosis diagnosis = simulation.diagnose(pod);
  const std::vector<std::vector<Obstacle>> obstacles = diagnosis.obstacles();
  std::set<std::string_view> lacking;
  for (size_t i = 0; i < obstacles.size(); ++i) {
    if (std::ranges::any_of(obstacles[i], [](const Obstacle& it) { return it.plugin.isStatic; })) continue;
    passesStaticFilters_[open_.emplace_back(diagnosis.nodes()[i])] = true;
    for (const Obstacle& obstacle : obstacles[i]) {
      if (obstacle.reason.code == reason::kInsufficient) lacking.insert(obstacle.reason.subject);
    }
  }
  for (const std::string_view name : lacking) {
    const int64_t amount = name == kPods ? 1 : NodeResources::capped(amountIn(pod.effective->requests, name));
    if (amount > 0) needs_.push_back({&simulation.cluster().resources().of(name), amount});
  }
}

void RoomWatch::podLeft(NodeId node) {
  if (passesStaticFilters_[node]) open_.push_back(node);
}

bool RoomWatch::mayFit() {
  const auto lacksRoom = [&](NodeId node) {
    return std::ranges::any_of(needs_, [&](const Need& need) {
      return need.resource->requested[node] > need.resource->allocatable[node] - need.amount;
    });
  };
  while (!open_.empty() && lacksRoom(open_.back())) open_.pop_back();
  return !open_.empty();
}

}  // namespace allot
