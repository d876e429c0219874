#include "core/scheduler/volumes/immediate_claims.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// With more places than this, as where each node is one, the pod is not tried in each and the answer is unknown.
constexpr size_t kMaxPlaces = 32;

/// Each combination of values that `allowedTopologies` lists, up to one more than `kMaxPlaces`.
std::set<Labels> combinationsIn(const VolumeTopology& allowed) {
  std::set<Labels> all;
  for (const Selector& term : allowed.terms) {
    std::vector<Labels> combinations(1);
    for (const Requirement& label : term) {
      std::vector<Labels> longer;
      for (const Labels& combination : combinations) {
        for (const std::string& value : label.values) {
          if (longer.size() <= kMaxPlaces) longer.emplace_back(combination)[label.key] = value;
        }
      }
      combinations = std::move(longer);
    }
    all.insert(combinations.begin(), combinations.end());
  }
  return all;
}

/// Pods that may have to share one place, each taken to be as demanding as the most demanding of them.
struct Crowd {
  int64_t pods = 0;
  Amounts requests{{std::string(kPods), Amount(1)}};
  bool onePerNode = false;
  bool needsSeveralPlaces = false;

  void add(const Pod& pod) {
    ++pods;
    for (const auto& [resource, amount] : pod.effective->requests) {
      if (amount > amountIn(requests, resource)) requests[resource] = amount;
    }
    const Constraints& constraints = *pod.constraints;
    onePerNode = onePerNode || !constraints.hostPorts.empty() || !constraints.antiAffinity.empty();
    const auto spansNodes = [](const PodAffinityTerm& term) { return term.topologyKey != "kubernetes.io/hostname"; };
    needsSeveralPlaces =
        needsSeveralPlaces || !constraints.spread.empty() || std::ranges::any_of(constraints.antiAffinity, spansNodes);
  }

  /// How many of them a node takes, beside its residents other than `except`.
  int64_t roomOn(const Node& node, const std::vector<const Pod*>& residents, const Pod& except) const {
    int64_t room = onePerNode ? 1 : pods;
    for (const auto& [resource, amount] : requests) {
      if (resource == kPods && !node.allocatable.contains(kPods)) continue;
      Amount free = amountIn(node.allocatable, resource);
      for (const Pod* resident : residents) {
        if (resident == &except) continue;
        free = free - (resource == kPods ? Amount(1) : amountIn(resident->effective->requests, resource));
      }
      room = std::min(room, free.value / amount.value);
    }
    return std::max<int64_t>(room, 0);
  }
};

int64_t volumesOfOthers(const std::vector<const Pod*>& residents, const Pod& except) {
  int64_t volumes = 0;
  for (const Pod* resident : residents) {
    if (resident != &except && resident->volumes) volumes += std::ssize(resident->volumes->all);
  }
  return volumes;
}

}  // namespace

const ImmediateClaims::ClassPlaces& ImmediateClaims::placesOfClass(const StorageClass& storageClass) {
  const auto [entry, isNew] = byClass_.try_emplace(&storageClass);
  ClassPlaces& places = entry->second;
  if (!isNew) return places;

  places.all = storageClass.allowedTopologies;
  std::set<Labels> topologies;
  if (!places.all.isEverywhere()) {
    topologies = combinationsIn(places.all);
  } else if (const Known<CsiNode> csiNodes = snapshot_.all<CsiNode>(); csiNodes.health().complete()) {
    if (csiNodes.health().state == Health::State::NotGiven) gaps_.noteNotGiven(CsiNode::kKind);
    // The provisioner chooses among all nodes that have the driver, even those that take no pods.
    for (const auto& [name, node] : snapshot_.nodes()) {
      topologies.insert(StorageNode{node.get(), csiNodes.seenSoFar().find("", name)}.topologyOf(storageClass.driver));
    }
    topologies.erase(Labels());
    if (!topologies.empty() && topologies.size() <= kMaxPlaces) {
      places.all.terms.clear();
      for (const Labels& topology : topologies) places.all.terms.push_back(selectorOf(topology));
    }
  }
  for (const Labels& topology : topologies) {
    if (places.each.size() <= kMaxPlaces) places.each.push_back({topology});
  }
  return places;
}

std::vector<ImmediateClaims::Place> ImmediateClaims::placesOf(const PodClaim& claim) {
  if (claim.candidates.empty()) return placesOfClass(*claim.storageClass).each;
  std::vector<Place> places;
  for (const PersistentVolume* volume : claim.candidates) {
    const auto known =
        std::ranges::find_if(places, [&](const Place& it) { return areInSamePlace(*it.volume, *volume); });
    if (known != places.end()) {
      ++known->volumes;
    } else if (places.size() <= kMaxPlaces) {
      places.push_back({.volume = volume, .volumes = 1});
    }
  }
  return places;
}

std::function<bool(NodeId)> ImmediateClaims::mayReach(const PodClaim& claim) {
  if (claim.candidates.empty()) {
    return [this, &reach = reachOf(*claim.storageClass)](NodeId node) {
      return reach.includes(binder_.node(node).labels());
    };
  }
  return [this, places = placesOf(claim)](NodeId node) {
    return places.size() > kMaxPlaces || std::ranges::any_of(places, [&](const Place& it) { return isIn(it, node); });
  };
}

bool ImmediateClaims::isIn(const Place& place, NodeId node) {
  const StorageNode& storage = binder_.node(node);
  if (place.volume == nullptr) return includes(storage.labels(), place.topology);
  return storage.affinityOf(*place.volume).includes(storage.labels()) && isInZoneOf(*place.volume, storage.labels());
}

bool ImmediateClaims::hasRoom(const Place& place, const Pod& pod, const PodClaim& claim, const NodeSet& feasible) {
  Crowd crowd;
  crowd.add(pod);
  for (const auto& [other, node] : unsure_) {
    if (!isIn(place, node)) crowd.add(*other);
  }
  if (place.volume != nullptr) crowd.pods = std::min(crowd.pods, place.volumes);
  if (crowd.pods == 1) return std::ranges::any_of(feasible, [&](NodeId node) { return isIn(place, node); });
  if (crowd.needsSeveralPlaces) return false;

  const std::string driverName = claim.csiVolume().value_or(CsiVolume()).driver;
  int64_t room = 0;
  for (const NodeId node : feasible) {
    if (!isIn(place, node)) continue;
    int64_t here = crowd.roomOn(cluster_.node(node), cluster_.podsOn(node), pod);
    if (const CsiNode::Driver* driver = binder_.node(node).driver(driverName);
        driver != nullptr && driver->maxVolumes) {
      const int64_t attachable = *driver->maxVolumes - volumesOfOthers(cluster_.podsOn(node), pod);
      here = std::clamp<int64_t>(attachable / std::ssize(pod.volumes->all), 0, here);
    }
    room += here;
    if (room >= crowd.pods) return true;
  }
  return false;
}

void ImmediateClaims::podBound(const Pod& pod, const std::vector<PodClaim>& claims, NodeId node,
                               const NodeSet& feasible) {
  if (hasNotedGap_) return;
  bool isUnsure = false;
  for (const PodClaim& claim : claims) {
    if (!claim.candidates.empty() && binder_.mayLoseCandidates(claim)) {
      gaps_.note(
          {notice::kDependsOnOrder, claim.ref,
           fmt::format("the claim {} and other new claims match the same PersistentVolume, and the first gets it",
                       claim.ref.qualifiedName())});
    }
    if (claim.state != PodClaim::State::Immediate) continue;
    const std::vector<Place> places = placesOf(claim);
    if (places.size() < 2) continue;
    // Two such volumes of one pod may end up in different places.
    const bool holds = !isUnsure && places.size() <= kMaxPlaces &&
                       std::ranges::all_of(places, [&](const Place& it) { return hasRoom(it, pod, claim, feasible); });
    isUnsure = true;
    if (holds) continue;
    hasNotedGap_ = true;
    gaps_.note({notice::kNotModelled, claim.ref,
                fmt::format("the claim {} gets its volume before its pod is scheduled, and the pod may not fit where "
                            "that turns out to be; a StorageClass with WaitForFirstConsumer avoids this",
                            claim.ref.qualifiedName())});
    return;
  }
  if (isUnsure) unsure_.emplace(&pod, node);
}

}  // namespace allot
