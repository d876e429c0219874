#include "core/scheduler/devices/matching.h"

#include <algorithm>
#include <map>
#include <set>

namespace allot {
namespace {

/// A bipartite matching that grows by augmenting paths.
class DeviceMatching {
 public:
  explicit DeviceMatching(const std::vector<DeviceDemand>& demands) : demands_(demands) {}

  /// Finds one more device for a demand. Other demands may have to swap theirs.
  bool extend(size_t demand) {
    visited_.clear();
    return augment(demand);
  }

 private:
  bool augment(size_t demand) {
    if (!visited_.insert(demand).second) return false;
    const std::vector<DeviceId>& candidates = demands_[demand].candidates;
    for (const DeviceId device : candidates) {
      if (holders_.try_emplace(device, demand).second) return true;
    }
    for (const DeviceId device : candidates) {
      if (!augment(holders_.at(device))) continue;
      holders_[device] = demand;
      return true;
    }
    return false;
  }

  const std::vector<DeviceDemand>& demands_;
  std::map<DeviceId, size_t> holders_;
  std::set<size_t> visited_;
};

}  // namespace

bool canMeetAll(const std::vector<DeviceDemand>& demands) {
  const auto hasEnough = [](const DeviceDemand& demand) { return demand.count <= demand.candidates.size(); };
  if (!std::ranges::all_of(demands, hasEnough)) return false;
  if (demands.size() == 1) return true;
  DeviceMatching matching(demands);
  for (size_t demand = 0; demand < demands.size(); ++demand) {
    for (size_t i = 0; i < demands[demand].count; ++i) {
      if (!matching.extend(demand)) return false;
    }
  }
  return true;
}

std::vector<std::vector<DeviceId>> chooseDevices(std::vector<DeviceDemand> demands) {
  std::vector<std::vector<DeviceId>> chosen(demands.size());
  for (size_t i = 0; i < demands.size(); ++i) {
    const std::vector<DeviceId> candidates = demands[i].candidates;
    for (const DeviceId device : candidates) {
      if (demands[i].count == 0) break;
      std::vector<DeviceDemand> remaining = demands;
      --remaining[i].count;
      for (DeviceDemand& demand : remaining) std::erase(demand.candidates, device);
      if (!canMeetAll(remaining)) continue;
      chosen[i].push_back(device);
      demands = std::move(remaining);
    }
  }
  return chosen;
}

}  // namespace allot
