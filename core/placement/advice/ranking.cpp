#include "core/placement/advice/ranking.h"

#include <algorithm>
#include <array>

#include "core/placement/advice/taints.h"

namespace allot {
namespace {

/// The weight of an obstacle that one ordinary change lifts.
constexpr double kOneChange = 1;
/// More than a node that the pod is meant for is likely to have in all.
constexpr double kWrongPlace = 5;

/// These say where the pod is meant to run, so a full node that meets them is nearer than an empty one that doesn't.
constexpr std::array kPinningReasons{
    reason::kNodeAffinity,       reason::kNodeName,   reason::kOutsideDomain,           reason::kReservedForDomain,
    reason::kVolumeNodeAffinity, reason::kVolumeZone, reason::kResourceClaimUnavailable};

double distanceOfTaint(const Taint& taint) {
  switch (purposeOf(taint)) {
    case TaintPurpose::Condition:
      // A broken node has each taint with both effects, and one repair lifts them.
      return taint.effect == "NoExecute" ? kOneChange / 20 : kOneChange;
    case TaintPurpose::Dedication:
      return 1.1 * kOneChange;
    case TaintPurpose::Reservation:
      break;
  }
  return 2 * kWrongPlace;
}

/// A resource weighs the share of the request that is missing.
double distanceOf(const Pod& pod, const Obstacle& obstacle) {
  const Reason& why = obstacle.reason;
  if (why.code == reason::kUntoleratedTaint) return distanceOfTaint(taintInSubject(why.subject));
  if (why.code != reason::kInsufficient) {
    return std::ranges::count(kPinningReasons, why.code) > 0 ? kWrongPlace : kOneChange;
  }
  const Amount request = amountIn(pod.effective->requests, why.subject);
  if (request == Amount()) return kOneChange;  // The node has too many pods.
  if (obstacle.missing < request) return obstacle.missing / request;
  // A node that has no CPU or memory free is only full. One that has no device free may have none at all.
  return why.subject == kCpu || why.subject == kMemory ? kOneChange : 1.5 * kOneChange;
}

/// Several plugins may refuse a pod for one missing claim.
void removeRepeats(std::vector<Obstacle>& obstacles) {
  for (auto it = obstacles.begin(); it != obstacles.end();) {
    const bool isRepeat = std::ranges::find(obstacles.begin(), it, it->reason, &Obstacle::reason) != it;
    it = isRepeat ? obstacles.erase(it) : it + 1;
  }
}

}  // namespace

std::vector<RankedNode> nearestFirst(const Pod& pod, const Diagnosis& diagnosis) {
  std::vector<std::vector<Obstacle>> obstacles = diagnosis.obstacles();
  std::vector<std::pair<double, size_t>> order;
  order.reserve(obstacles.size());
  for (size_t i = 0; i < obstacles.size(); ++i) {
    removeRepeats(obstacles[i]);
    double distance = 0;
    for (const Obstacle& obstacle : obstacles[i]) distance += distanceOf(pod, obstacle);
    order.emplace_back(distance, i);
  }
  std::ranges::sort(order);
  std::vector<RankedNode> nodes;
  nodes.reserve(order.size());
  for (const auto& [distance, i] : order) nodes.push_back({diagnosis.nodes()[i], std::move(obstacles[i])});
  return nodes;
}

}  // namespace allot
