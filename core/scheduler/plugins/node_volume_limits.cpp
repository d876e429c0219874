#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "core/model/notice_codes.h"
#include "core/scheduler/plugins/make_plugin.h"
#include "core/scheduler/volumes/volume_binder.h"

namespace allot {

/// Keeps a pod off nodes that can't attach more volumes of one of its CSI drivers.
class NodeVolumeLimits final : public Plugin {
 public:
  explicit NodeVolumeLimits(const PluginContext& context)
      : Plugin(context, {.name = "NodeVolumeLimits"}),
        snapshot_(context.snapshot),
        gaps_(context.gaps),
        binder_(context.snapshot, context.cluster) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (!pod.pod.volumes || pod.bypassesScheduler()) return;
    const HandlesByDriver wanted = volumesOf(pod.pod, gaps_);
    if (wanted.empty()) return;
    const Health& csiNodes = snapshot_.all<CsiNode>().health();
    gaps_.note(CsiNode::kKind, csiNodes);
    if (!csiNodes.complete()) return;
    for (const auto& entry : wanted) {
      const std::string& driver = entry.first;
      bool hasLimit = false;
      const auto isFull = [&](NodeId node) {
        const CsiNode::Driver* onNode = binder_.node(node).driver(driver);
        if (onNode == nullptr || !onNode->maxVolumes) return false;
        hasLimit = true;
        return exceedsLimit(node, pod.pod, driver, entry.second, *onNode->maxVolumes);
      };
      candidates.ruleOut(isFull,
                         [&] { return Reason(reason::kVolumeLimit, driver, "node(s) exceed max volume count"); });
      if (hasLimit) noteWhatCountsDependOn();
    }
  }

  std::string remedy(const PodToPlace& /*pod*/, const Node& node, const Obstacle& obstacle) const override {
    return fmt::format("add a node, or move a pod that has a volume of {} off {}", obstacle.reason.subject, node.name);
  }

  void podMoved(const Pod& pod, NodeId node, int change) override {
    if (!pod.volumes) return;
    binder_.podMoved(pod, node, change);
    usage_.erase(node);
  }

  void nodeAdded(NodeId node) override {
    binder_.nodeAdded(node);
    usage_.erase(node);
  }

 private:
  using Handles = std::set<std::string>;
  using HandlesByDriver = ByName<Handles>;

  /// The volumes of one driver on one node.
  struct Usage {
    Handles ofPods;
    int64_t stranded = 0;  ///< Attached, although no pod on the node uses them.
    /// For each that is attached for a pod which the simulation has evicted, that pod's priority.
    std::vector<int64_t> detaching;
  };

  HandlesByDriver volumesOf(const Pod& pod, Gaps& gaps) {
    HandlesByDriver volumes;
    if (!pod.volumes) return volumes;
    for (const PodVolume& volume : pod.volumes->all) {
      if (volume.migrated) volumes[volume.migrated->driver].insert(volume.migrated->handle);
    }
    for (const PodClaim& claim : binder_.claimsOf(pod, gaps)) {
      if (std::optional<CsiVolume> csi = claim.csiVolume()) volumes[csi->driver].insert(std::move(csi->handle));
    }
    return volumes;
  }

  const std::vector<CsiVolume>* attachmentsOf(const std::string& node) {
    if (!attachments_) {
      attachments_.emplace();
      const Index<PersistentVolume> volumes = snapshot_.all<PersistentVolume>().seenSoFar();
      const Known<VolumeAttachment> all = snapshot_.all<VolumeAttachment>();
      for (const VolumeAttachment& attachment : all.seenSoFar()) {
        const PersistentVolume* volume = volumes.find("", attachment.volume);
        if (volume == nullptr || !volume->csi || !volume->inTreePlugin.empty() || !all.health().complete()) continue;
        (*attachments_)[attachment.node].push_back({attachment.attacher, volume->csi->handle});
      }
    }
    return lookup(*attachments_, node);
  }

  const ByName<Usage>& usageOn(NodeId node) {
    const auto [entry, isNew] = usage_.try_emplace(node);
    ByName<Usage>& usage = entry->second;
    if (!isNew) return usage;
    for (const Pod* pod : cluster().podsOn(node)) {
      for (auto& [driver, handles] : volumesOf(*pod, gapsOfResidents_)) usage[driver].ofPods.merge(handles);
    }
    addAttachments(cluster().node(node).name, usage);
    return usage;
  }

  void addAttachments(const std::string& node, ByName<Usage>& usage) {
    const std::vector<CsiVolume>* attachments = attachmentsOf(node);
    if (attachments == nullptr) return;
    ByName<ByName<int64_t>> priorityOfUser;
    for (const Pod* pod : snapshot_.podsOn(node)) {
      if (pod->finished()) continue;
      for (const auto& [driver, handles] : volumesOf(*pod, gapsOfResidents_)) {
        for (const std::string& handle : handles) priorityOfUser[driver][handle] = pod->priority;
      }
    }
    for (const CsiVolume& attached : *attachments) {
      Usage& ofDriver = usage[attached.driver];
      if (ofDriver.ofPods.contains(attached.handle)) continue;
      if (const int64_t* priority = lookup(priorityOfUser[attached.driver], attached.handle)) {
        ofDriver.detaching.push_back(*priority);
      } else {
        ++ofDriver.stranded;
      }
    }
  }

  bool exceedsLimit(NodeId node, const Pod& pod, const std::string& driver, const Handles& wanted, int64_t limit) {
    const Usage* usage = lookup(usageOn(node), driver);
    if (usage == nullptr) return std::ssize(wanted) > limit;
    const int64_t added = std::ranges::count_if(wanted, [&](const auto& it) { return !usage->ofPods.contains(it); });
    if (added == 0) return false;
    const int64_t total = std::ssize(usage->ofPods) + usage->stranded + added;
    if (total > limit) return true;
    // The scheduler goes on counting a victim's VolumeAttachments when it tries out a preemption.
    if (total + std::ranges::count_if(usage->detaching, [&](int64_t it) { return it < pod.priority; }) > limit) {
      gaps_.note({notice::kNotModelled, pod.ref(),
                  fmt::format("the pod {} may need a pod of lower priority to detach a volume, and the scheduler "
                              "doesn't preempt for that",
                              pod.key())});
    }
    return false;
  }

  void noteWhatCountsDependOn() {
    for (const auto kind : {PersistentVolumeClaim::kKind, PersistentVolume::kKind, VolumeAttachment::kKind}) {
      gaps_.note(kind, snapshot_.kindNamed(kind).health);
    }
    if (gapsOfResidents_.lacks(StorageClass::kKind)) {
      gaps_.note(StorageClass::kKind, snapshot_.all<StorageClass>().health());
    }
  }

  const Snapshot& snapshot_;
  Gaps& gaps_;
  Gaps gapsOfResidents_;
  VolumeBinder binder_;
  std::unordered_map<NodeId, ByName<Usage>> usage_;  ///< Of the nodes that have been asked about since they changed.
  std::optional<ByName<std::vector<CsiVolume>>> attachments_;  ///< By node.
};

template std::unique_ptr<Plugin> makePlugin<NodeVolumeLimits>(const PluginContext&);

}  // namespace allot
