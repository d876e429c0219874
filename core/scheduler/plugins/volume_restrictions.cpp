#include <fmt/core.h>

#include <algorithm>

#include "core/scheduler/plugins/make_plugin.h"
#include "core/scheduler/volumes/claim_users.h"
#include "core/scheduler/volumes/pod_claims.h"

namespace allot {
namespace {

bool conflictsOver(const InlineDisk& wanted, const Pod& other) {
  if (!other.volumes) return false;
  const auto conflicts = [&](const InlineDisk& used) {
    return used.id == wanted.id && !(used.shareable && wanted.shareable);
  };
  return std::ranges::any_of(other.volumes->all,
                             [&](const PodVolume& volume) { return std::ranges::any_of(volume.disks, conflicts); });
}

}  // namespace

/// Keeps a pod away from a disk, or a ReadWriteOncePod claim, that another pod has to itself.
class VolumeRestrictions final : public Plugin {
 public:
  explicit VolumeRestrictions(const PluginContext& context)
      : Plugin(context, {.name = "VolumeRestrictions"}),
        snapshot_(context.snapshot),
        gaps_(context.gaps),
        users_(context.cluster) {}

  void filter(const PodToPlace& toPlace, Candidates& candidates) override {
    const Pod& pod = toPlace.pod;
    if (!pod.volumes || toPlace.bypassesScheduler()) return;
    for (const PodVolume& volume : pod.volumes->all) {
      if (volume.disks.empty()) continue;
      candidates.ruleOut([&](NodeId node) { return diskUserOn(node, volume) != nullptr; },
                         [&] { return Reason(reason::kDiskConflict, volume.name, "node(s) had no available disk"); });
    }
    for (const PodVolume& volume : pod.volumes->all) {
      if (volume.hasClaim()) filterByClaim(pod, volume, candidates);
    }
  }

  std::string remedy(const PodToPlace& toPlace, const Node& node, const Obstacle& obstacle) const override {
    const std::string& subject = obstacle.reason.subject;
    if (obstacle.reason.code == reason::kClaimMissing) return "create the claim " + toPlace.pod.ns + "/" + subject;
    if (obstacle.reason.code == reason::kDiskConflict) {
      return fmt::format("move the pod that has the disk of its volume {} off {}", subject, node.name);
    }
    const auto users = users_.of(toPlace.pod.ns, subject);
    return fmt::format("stop the pod {}, which has the claim {} to itself, or give this pod a claim of its own",
                       users.empty() ? "" : users.front().pod->name, subject);
  }

  void podMoved(const Pod& pod, NodeId node, int change) override { users_.podMoved(pod, node, change); }

 private:
  const Pod* diskUserOn(NodeId node, const PodVolume& volume) const {
    for (const Pod* other : cluster().podsOn(node)) {
      const auto isTaken = [&](const InlineDisk& disk) { return conflictsOver(disk, *other); };
      if (std::ranges::any_of(volume.disks, isTaken)) return other;
    }
    return nullptr;
  }

  void filterByClaim(const Pod& pod, const PodVolume& volume, Candidates& candidates) {
    if (volume.source == PodVolume::Source::Ephemeral) return;
    const std::string name = volume.claimIn(pod.name);
    const Known<PersistentVolumeClaim> claims = snapshot_.all<PersistentVolumeClaim>();
    if (volume.source == PodVolume::Source::Claim && claims.referredTo(pod.ns, name, gaps_).missing) {
      candidates.rejectPod([&] {
        return Reason(reason::kClaimMissing, name, fmt::format("persistentvolumeclaim \"{}\" not found", name));
      });
      return;
    }
    const ClaimSpec* spec = claimSpecOf(snapshot_, pod, volume);
    if (spec == nullptr || !spec->accessModes.readWriteOncePod || users_.of(pod.ns, name).empty()) return;
    candidates.ruleOut([](NodeId) { return true; },
                       [&] {
                         return Reason(reason::kClaimInUse, name,
                                       "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access "
                                       "mode already in-use by another pod");
                       });
  }

  const Snapshot& snapshot_;
  Gaps& gaps_;
  mutable ClaimUsers users_;
};

template std::unique_ptr<Plugin> makePlugin<VolumeRestrictions>(const PluginContext&);

}  // namespace allot
