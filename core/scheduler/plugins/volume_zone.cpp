#include <fmt/core.h>

#include "core/scheduler/plugins/make_plugin.h"
#include "core/scheduler/volumes/remedies.h"
#include "core/scheduler/volumes/volume_binder.h"

namespace allot {

/// Keeps a pod in the zone and the region that the labels of its bound volumes name.
class VolumeZone final : public Plugin {
 public:
  explicit VolumeZone(const PluginContext& context)
      : Plugin(context, {.name = "VolumeZone"}), gaps_(context.gaps), binder_(context.snapshot, context.cluster) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (!pod.pod.volumes || pod.bypassesScheduler()) return;
    for (const PodClaim& claim : binder_.claimsOf(pod.pod, gaps_)) {
      // kube-scheduler's plugin doesn't look at ephemeral volumes.
      if (claim.state != PodClaim::State::Bound || claim.source == PodVolume::Source::Ephemeral) continue;
      if (claim.volume == nullptr) {
        candidates.rejectPod([&] {
          return Reason(reason::kVolumeMissing, claim.ref.name,
                        fmt::format("persistentvolume \"{}\" not found", claim.spec->volumeName));
        });
        return;
      }
      if (claim.volume->zones.empty()) continue;
      candidates.ruleOut(
          [&](NodeId node) { return !isInZoneOf(*claim.volume, cluster().node(node).labels); },
          [&] { return Reason(reason::kVolumeZone, claim.ref.name, "node(s) had no available volume zone"); });
    }
  }

  std::string remedy(const PodToPlace& pod, const Node& /*node*/, const Obstacle& obstacle) const override {
    Gaps ignored;
    for (const PodClaim& claim : binder_.claimsOf(pod.pod, ignored)) {
      if (claim.ref.name != obstacle.reason.subject) continue;
      if (claim.volume == nullptr) return remedyForMissingVolume(claim);
      return remedyForDistantVolume(claim, {{claim.volume->zones}});
    }
    return "";
  }

  void podMoved(const Pod& pod, NodeId node, int change) override { binder_.podMoved(pod, node, change); }
  void nodeAdded(NodeId node) override { binder_.nodeAdded(node); }

 private:
  Gaps& gaps_;
  mutable VolumeBinder binder_;
};

template std::unique_ptr<Plugin> makePlugin<VolumeZone>(const PluginContext&);

}  // namespace allot
