#include "core/scheduler/volumes/start_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// Drivers have their own labels for zones, such as `topology.cinder.csi.openstack.org/zone`.
bool isInZone(const Labels& node, const std::string& zone) {
  return std::ranges::any_of(node,
                             [&](const auto& label) { return label.first.ends_with("/zone") && label.second == zone; });
}

}  // namespace

void StartCheck::noteGap(const PodClaim& claim, std::string_view problem) {
  gaps_.note({notice::kNotModelled, claim.ref, fmt::format("the claim {} {}", claim.ref.qualifiedName(), problem)});
}

void StartCheck::run(const Pod& pod, const std::vector<PodClaim>& claims, const NodeSet& feasible) {
  for (const PodClaim& claim : claims) {
    if (claim.state == PodClaim::State::Unchecked || claim.spec == nullptr) continue;
    checkMultiAttach(pod, claim, feasible);
    if (claim.volume == nullptr && claim.candidates.empty()) checkNewVolume(claim, claims, feasible);
  }
}

void StartCheck::checkNewVolume(const PodClaim& claim, const std::vector<PodClaim>& claims, const NodeSet& feasible) {
  const auto findsNoVolume = [&](NodeId node) {
    return claim.state != PodClaim::State::Delayed ||
           std::ranges::count(binder_.offerOn(node, claims).toProvision, &claim) > 0;
  };
  const auto mayMissZone = [&](NodeId node) {
    return !isInZone(binder_.node(node).labels(), claim.storageClass->zoneParameter) && findsNoVolume(node);
  };
  const bool namesZone = claim.storageClass != nullptr && !claim.storageClass->zoneParameter.empty();
  if (!claim.spec->selector.empty() && std::ranges::any_of(feasible, findsNoVolume)) {
    noteGap(claim, "has a selector and may need a new volume, which most provisioners refuse to make");
  } else if (!claim.spec->dataSourceKind.empty() && std::ranges::any_of(feasible, findsNoVolume)) {
    noteGap(claim, fmt::format("is to be filled from a {}, which may be missing, not ready or out of the node's reach",
                               claim.spec->dataSourceKind));
  } else if (namesZone && std::ranges::any_of(feasible, mayMissZone)) {
    noteGap(claim, fmt::format("gets its volume in {} by the parameters of the StorageClass {}, and its pod may not "
                               "fit there; the scheduler would follow allowedTopologies",
                               claim.storageClass->zoneParameter, claim.className));
  }
}

bool StartCheck::attachesToOneNode(const PodClaim& claim) {
  const PersistentVolume* volume = claim.volume;
  if ((volume == nullptr ? claim.spec->accessModes : volume->accessModes).allowsManyNodes()) return false;
  const std::optional<CsiVolume> csi = claim.csiVolume();
  if (!csi) return volume != nullptr && volume->attachesInTree;
  const CsiDriver* driver = snapshot_.all<CsiDriver>().notingGap(gaps_).find("", csi->driver);
  return driver == nullptr || driver->attachRequired;
}

void StartCheck::checkMultiAttach(const Pod& pod, const PodClaim& claim, const NodeSet& feasible) {
  if (claim.source == PodVolume::Source::Ephemeral) return;
  const auto mayBeElsewhere = [&](const ClaimUsers::User& user) {
    return user.pod->name != pod.name && !user.pod->terminating && (feasible.size() > 1 || feasible[0] != user.node);
  };
  if (std::ranges::any_of(users_.of(pod.ns, claim.ref.name), mayBeElsewhere) && attachesToOneNode(claim)) {
    noteGap(claim,
            "is ReadWriteOnce, and pods on two nodes may need it at once; the later one would be scheduled, but "
            "could not start (Multi-Attach error)");
  }
}

void StartCheck::runWithoutScheduler(const Pod& pod, const std::vector<PodClaim>& claims, NodeId node) {
  using State = PodClaim::State;
  const StorageNode& storage = binder_.node(node);
  for (const PodClaim& claim : claims) {
    const bool isUnbound = claim.state == State::Unusable || claim.state == State::Unbound ||
                           (claim.state == State::Delayed && claim.selectedNode.empty()) ||
                           (claim.state == State::Bound && claim.volume == nullptr);
    const bool isOutOfReach = claim.volume != nullptr && !storage.affinityOf(*claim.volume).includes(storage.labels());
    if (isUnbound || isOutOfReach) {
      noteGap(claim, fmt::format("has no volume that node {} can use, so the pod {} would be there but could not start",
                                 storage.node->name, pod.name));
    }
  }
}

bool StartCheck::runsSomewhere(const std::string& driver) {
  if (const bool* known = lookup(runsSomewhere_, driver)) return *known;
  const auto hasDriver = [&](const CsiNode& node) { return node.drivers.contains(driver); };
  return runsSomewhere_[driver] = std::ranges::any_of(snapshot_.all<CsiNode>().seenSoFar(), hasDriver);
}

void StartCheck::checkDrivers(const std::vector<PodClaim>& claims, NodeId node) {
  const StorageNode& storage = binder_.node(node);
  if (storage.csi == nullptr) return;
  for (const PodClaim& claim : claims) {
    const std::optional<CsiVolume> csi = claim.csiVolume();
    if (!csi || storage.driver(csi->driver) != nullptr || !runsSomewhere(csi->driver)) continue;
    gaps_.warn({notice::kNotModelled, storage.csi->meta.ref(),
                fmt::format("a pod that goes to node {} can't start until the CSI driver {} runs there",
                            storage.csi->meta.name, csi->driver)});
  }
}

}  // namespace allot
