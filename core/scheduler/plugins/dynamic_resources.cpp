#include "core/scheduler/devices/claim_ledger.h"
#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

/// The API server stores no more in a claim's `reservedFor`.
constexpr int64_t kMaxClaimConsumers = 256;

bool isReservedFor(const UsedClaim& claim, const Pod& pod) {
  return claim.object != nullptr && !pod.planned && std::ranges::count(claim.object->reservedFor, pod.name) > 0;
}

}  // namespace

/// Keeps a pod off nodes where its resource claims are not available, or can't be given devices.
class DynamicResources final : public Plugin {
 public:
  explicit DynamicResources(const PluginContext& context)
      : Plugin(context, {.name = "DynamicResources"}), snapshot_(context.snapshot), gaps_(context.gaps) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (!pod.pod.devices) return;
    const Demands demands = demandsOf(pod);
    if (demands.impossible) {
      candidates.rejectPod(*demands.impossible);
      return;
    }
    candidates.ruleOut([&](NodeId node) { return !ledger().allocator().fits(demands.needs, node, gaps_); },
                       cannotAllocateReason);
    for (const AllocatedClaim& claim : demands.allocated) {
      candidates.ruleOut([&](NodeId node) { return !claim.allocation->isAvailableOn(cluster().node(node)); },
                         [&] {
                           return Reason(reason::kResourceClaimUnavailable, claim.name,
                                         "resourceclaim not available on the node");
                         });
    }
  }

  std::string remedy(const PodToPlace& pod, const Node& node, const Obstacle& obstacle) const override {
    const Reason& why = obstacle.reason;
    if (why.code == reason::kDeviceClassMissing)
      return "install the driver that provides the DeviceClass " + why.subject;
    if (why.code == reason::kResourceClaimMissing) return "create the resource claim or template " + why.subject;
    if (why.code == reason::kResourceClaimUnavailable) return "give it a resource claim of its own, not " + why.subject;
    if (pod.bypassesScheduler()) return "drop its nodeName";
    return "ask for fewer devices, or free matching ones on " + node.name;
  }

  void podMoved(const Pod& pod, NodeId node, int change) override {
    if (pod.devices) ledger().podMoved(pod, node, change);
  }

  void nodeAdded(NodeId node) override {
    if (ledger_) ledger_->inventory().nodeAdded(node);
  }

 private:
  struct AllocatedClaim {
    std::string name;
    const DeviceAllocation* allocation;
  };
  struct Demands {
    std::optional<Reason> impossible;  ///< Set where no node will do.
    std::vector<AllocatedClaim> allocated;
    DeviceAllocator::Needs needs;
  };

  Demands demandsOf(const PodToPlace& pod) {
    const PodResourceClaims used = resourceClaimsOf(snapshot_, pod.pod, gaps_);
    if (used.missing) return {used.missing};
    Demands demands;
    std::vector<ClaimToAllocate> unallocated;
    for (const UsedClaim& claim : used.claims) {
      const std::string& name = claim.source->meta.name;
      if (const ClaimState* state = ledger().allocated(pod.pod, claim)) {
        if (state->consumers >= kMaxClaimConsumers && !isReservedFor(claim, pod.pod)) {
          return {Reason(reason::kResourceClaimUnavailable, name, "resourceclaim in use")};
        }
        demands.allocated.push_back({name, &*state->allocation});
      } else if (pod.bypassesScheduler() && pod.pod.owner.kind != "DaemonSet") {
        // A planned DaemonSet pod may name its node here, but in a cluster it goes through the scheduler.
        return {
            Reason(reason::kNoDevices, name, "only the scheduler allocates resource claims, and nodeName skips it")};
      } else {
        unallocated.push_back({claim.source, claim.spec});
      }
    }
    demands.needs = ledger().allocator().needsOf(unallocated, gaps_);
    demands.impossible = demands.needs.impossible;
    if (!demands.needs.requests.empty()) gaps_.merge(ledger().gapsAtStart());
    return demands;
  }

  /// Most simulations never meet a pod that has claims, and so never pay for this.
  ClaimLedger& ledger() {
    if (!ledger_) ledger_ = std::make_unique<ClaimLedger>(snapshot_, cluster());
    return *ledger_;
  }

  const Snapshot& snapshot_;
  Gaps& gaps_;
  std::unique_ptr<ClaimLedger> ledger_;
};

template std::unique_ptr<Plugin> makePlugin<DynamicResources>(const PluginContext&);

}  // namespace allot
