#include <fmt/core.h>

#include <algorithm>

#include "core/model/notice_codes.h"
#include "core/scheduler/plugins/make_plugin.h"
#include "core/scheduler/volumes/immediate_claims.h"
#include "core/scheduler/volumes/remedies.h"
#include "core/scheduler/volumes/start_check.h"
#include "core/scheduler/volumes/storage_pools.h"

namespace allot {

/// Keeps a pod on the nodes that can use its bound volumes, and where its other claims can get theirs.
class VolumeBinding final : public Plugin {
 public:
  explicit VolumeBinding(const PluginContext& context)
      : Plugin(context, {.name = "VolumeBinding", .reportsEveryReason = true}),
        snapshot_(context.snapshot),
        gaps_(context.gaps),
        binder_(context.snapshot, context.cluster),
        pools_(context.snapshot),
        immediate_(context.snapshot, context.cluster, binder_, context.gaps),
        startCheck_(context.snapshot, context.cluster, binder_, context.gaps) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (!pod.pod.volumes) return;
    if (std::string key = pod.pod.key(); key != asked_.pod) asked_ = {std::move(key)};
    const std::vector<PodClaim> claims = binder_.claimsOf(pod.pod, gaps_);
    if (pod.bypassesScheduler()) return;
    if (const std::optional<Reason> refusal = refusalOf(claims)) {
      candidates.rejectPod([&] { return *refusal; });
      return;
    }
    noteDependencies(claims);
    filterByVolumes(claims, candidates);
    filterByDelayedClaims(claims, candidates);
  }

  void filtered(const PodToPlace& pod, const NodeSet& feasible) override {
    if (!pod.pod.volumes) return;
    asked_ = {pod.pod.key(), feasible};
    // A question about a pod that exists is answered without binding it.
    if (!pod.pod.planned) startCheck_.run(pod.pod, binder_.claimsOf(pod.pod, gaps_), feasible);
  }

  std::string remedy(const PodToPlace& pod, const Node& node, const Obstacle& obstacle) const override {
    Gaps ignored;
    const std::string& code = obstacle.reason.code;
    for (const PodClaim& claim : binder_.claimsOf(pod.pod, ignored)) {
      if (claim.ref.name != obstacle.reason.subject) continue;
      if (claim.refusal) return remedyForUnusableClaim(claim);
      if (code == reason::kVolumeMissing) return remedyForMissingVolume(claim);
      if (code == reason::kVolumeNodeAffinity) return remedyForDistantVolume(claim, topologyOf(claim, node));
      if (code != reason::kStorageCapacity) return remedyForUnboundClaim(claim, node);
      return fmt::format("add storage of the class {} that {} can use, or make the claim {} smaller", claim.className,
                         node.name, claim.ref.name);
    }
    return "";
  }

  void podMoved(const Pod& pod, NodeId node, int change) override {
    if (!pod.volumes) return;
    if (change < 0) {
      pools_.giveBack(pod);
      immediate_.podEvicted(pod);
    } else if (binder_.isNew(pod) && pod.key() == asked_.pod) {
      checkPlacement(pod, node);
    }
    binder_.podMoved(pod, node, change);
    startCheck_.podMoved(pod, node, change);
  }

  void nodeAdded(NodeId node) override { binder_.nodeAdded(node); }

 private:
  using State = PodClaim::State;

  /// What keeps the pod off every node, so that kube-scheduler tries none.
  static std::optional<Reason> refusalOf(const std::vector<PodClaim>& claims) {
    if (const auto found = std::ranges::find(claims, State::Unusable, &PodClaim::state); found != claims.end()) {
      return found->refusal;
    }
    if (const auto found = std::ranges::find(claims, State::Unbound, &PodClaim::state); found != claims.end()) {
      return Reason(reason::kClaimUnbound, found->ref.name, "pod has unbound immediate PersistentVolumeClaims");
    }
    return std::nullopt;
  }

  void noteDependencies(const std::vector<PodClaim>& claims) {
    for (const PodClaim& claim : claims) {
      if (claim.csiVolume()) gaps_.note(CsiNode::kKind, snapshot_.all<CsiNode>().health());
      if (!claim.volumeIsGuess) continue;
      gaps_.note({notice::kNotModelled, claim.ref,
                  fmt::format("several pods share the new claim {}, and there is no telling which volume it gets",
                              claim.ref.qualifiedName())});
      gaps_.doubtNo();
    }
  }

  /// A test of whether a node can use the claim's volume. It is empty where that is not in question.
  std::function<bool(NodeId)> canUse(const PodClaim& claim) {
    if (claim.state == State::Immediate) return immediate_.mayReach(claim);
    if (claim.state == State::Provisioned) {
      return [this, &claim](NodeId id) { return includes(binder_.node(id).labels(), claim.topology); };
    }
    if (claim.state != State::Bound) return nullptr;
    if (claim.volume == nullptr) return [](NodeId) { return false; };
    // Without the CSINodes there is no telling which of a migrated volume's two affinities holds.
    if (!claim.volume->inTreePlugin.empty() && !snapshot_.all<CsiNode>().health().complete()) return nullptr;
    return [this, &claim](NodeId id) {
      const StorageNode& node = binder_.node(id);
      return node.affinityOf(*claim.volume).includes(node.labels());
    };
  }

  /// A node reports only the first claim whose volume it can't use.
  void filterByVolumes(const std::vector<PodClaim>& claims, Candidates& candidates) {
    std::vector<std::function<bool(NodeId)>> earlier;
    for (const PodClaim& claim : claims) {
      std::function<bool(NodeId)> passes = canUse(claim);
      if (!passes) continue;
      const auto isFirstToFail = [&](NodeId node) {
        return !passes(node) && std::ranges::all_of(earlier, [&](const auto& test) { return test(node); });
      };
      candidates.ruleOut(isFirstToFail, [&] {
        if (claim.state == State::Bound && claim.volume == nullptr) {
          return Reason(reason::kVolumeMissing, claim.ref.name,
                        "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)");
        }
        return Reason(reason::kVolumeNodeAffinity, claim.ref.name,
                      "node(s) didn't match PersistentVolume's node affinity");
      });
      earlier.push_back(std::move(passes));
    }
  }

  /// The first Delayed claim that gets no volume on a node.
  struct Shortage {
    const PodClaim* claim = nullptr;
    bool ofCapacity = false;
  };

  Shortage shortageOn(NodeId id, const std::vector<PodClaim>& claims) {
    const VolumeBinder::Offer offer = binder_.offerOn(id, claims);
    if (offer.selectedElsewhere != nullptr) return {offer.selectedElsewhere};
    const StorageNode& node = binder_.node(id);
    for (const PodClaim* claim : offer.toProvision) {
      const StorageClass& storageClass = *claim->storageClass;
      if (storageClass.provisioner.empty() || !storageClass.allowedTopologies.includes(node.labels())) return {claim};
      if (!node.isCopy() && pools_.limits(storageClass, gaps_) && !pools_.hasRoom(node, *claim)) return {claim, true};
    }
    return {};
  }

  void filterByDelayedClaims(const std::vector<PodClaim>& claims, Candidates& candidates) {
    if (std::ranges::count(claims, State::Delayed, &PodClaim::state) == 0) return;
    std::vector<std::optional<Shortage>> known(cluster().idLimit());
    const auto lacks = [&](NodeId node, const PodClaim& claim, bool capacity) {
      if (!known[node]) known[node] = shortageOn(node, claims);
      return known[node]->claim == &claim && known[node]->ofCapacity == capacity;
    };
    for (const PodClaim& claim : claims) {
      if (claim.state != State::Delayed) continue;
      candidates.ruleOut([&](NodeId node) { return lacks(node, claim, false); },
                         [&] {
                           return Reason(reason::kNoVolumeToBind, claim.ref.name,
                                         "node(s) didn't find available persistent volumes to bind");
                         });
      candidates.ruleOut(
          [&](NodeId node) { return lacks(node, claim, true); },
          [&] { return Reason(reason::kStorageCapacity, claim.ref.name, "node(s) did not have enough free storage"); });
    }
  }

  /// Notes what could still go wrong for a pod that has passed the filters, and has been bound.
  void checkPlacement(const Pod& pod, NodeId node) {
    const std::vector<PodClaim> claims = binder_.claimsOf(pod, gaps_);
    if (std::ranges::count(asked_.feasible, node) == 0) asked_.feasible = {node};
    if (!pod.node.empty()) startCheck_.runWithoutScheduler(pod, claims, node);
    startCheck_.run(pod, claims, asked_.feasible);
    startCheck_.checkDrivers(claims, node);
    immediate_.podBound(pod, claims, node, asked_.feasible);
    for (const PodClaim* claim : binder_.offerOn(node, claims).toProvision) {
      if (!pools_.limits(*claim->storageClass, gaps_) || pools_.take(pod, binder_.node(node), *claim)) continue;
      gaps_.note({notice::kNotModelled, claim->storageClass->meta.ref(),
                  fmt::format("the new volumes of the class {} may need more storage than their nodes have free",
                              claim->className)});
    }
  }

  VolumeTopology topologyOf(const PodClaim& claim, const Node& node) const {
    if (claim.state == State::Provisioned) return {{selectorOf(claim.topology)}};
    if (claim.volume != nullptr) return binder_.node(cluster().find(node.name).value()).affinityOf(*claim.volume);
    return claim.candidates.empty() ? immediate_.reachOf(*claim.storageClass) : claim.candidates.front()->nodeAffinity;
  }

  /// The last pod with volumes that the filter was asked about. Other pods that are bound are no part of the question.
  struct Asked {
    std::string pod;
    NodeSet feasible;
  };

  const Snapshot& snapshot_;
  Gaps& gaps_;
  mutable VolumeBinder binder_;
  StoragePools pools_;
  mutable ImmediateClaims immediate_;
  StartCheck startCheck_;
  Asked asked_;
};

template std::unique_ptr<Plugin> makePlugin<VolumeBinding>(const PluginContext&);

}  // namespace allot
