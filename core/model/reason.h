#pragma once

#include <compare>
#include <map>
#include <string>
#include <string_view>

#include "shared/base/text.h"

namespace allot {

/// Why a pod gets no node. Code looks at `code` and `subject`. The text is for people.
struct Reason {
  std::string code;     ///< One of those in `namespace reason`.
  std::string subject;  ///< The resource, taint, topology key, domain, subset or quota that it is about, if any.
  std::string text;     ///< In kube-scheduler's words, where it has some.

  Reason() = default;
  Reason(std::string_view itsCode, std::string itsSubject, std::string itsText)
      : code(itsCode), subject(std::move(itsSubject)), text(std::move(itsText)) {}
  std::strong_ordering operator<=>(const Reason&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// Each reason with the number of nodes that it holds for. That is 0 for a reason that is not about nodes.
using Reasons = std::map<Reason, int64_t>;

/// The counts by text alone, as kube-scheduler reports them.
ByName<int64_t> countsByText(const Reasons& reasons);
/// Such as "1 node(s) were unschedulable, 3 Insufficient cpu".
std::string formatReasons(const Reasons& reasons);

// The codes of reasons. They are a released interface: add to them, but rename none. docs/reference.md lists them.
namespace reason {

// The scheduler's filters.
constexpr std::string_view kOutsideDomain = "outside-domain";
constexpr std::string_view kReservedForDomain = "reserved-for-domain";
constexpr std::string_view kUnschedulable = "node-unschedulable";
constexpr std::string_view kNodeName = "node-name";
constexpr std::string_view kUntoleratedTaint = "untolerated-taint";
constexpr std::string_view kNodeAffinity = "node-affinity";
constexpr std::string_view kHostPort = "host-port";
constexpr std::string_view kInsufficient = "insufficient-resource";
constexpr std::string_view kTopologySpread = "topology-spread";
constexpr std::string_view kTopologyLabel = "topology-label-missing";
constexpr std::string_view kPodAffinity = "pod-affinity";
constexpr std::string_view kPodAntiAffinity = "pod-anti-affinity";
constexpr std::string_view kExistingAntiAffinity = "existing-anti-affinity";
constexpr std::string_view kNoNodes = "no-nodes";
constexpr std::string_view kGated = "scheduling-gate";

// Volumes.
constexpr std::string_view kClaimMissing = "claim-missing";
constexpr std::string_view kClaimUnbound = "claim-unbound";
constexpr std::string_view kClaimInUse = "claim-in-use";
constexpr std::string_view kDiskConflict = "disk-conflict";
constexpr std::string_view kVolumeLimit = "volume-limit";
constexpr std::string_view kVolumeMissing = "volume-missing";
constexpr std::string_view kVolumeNodeAffinity = "volume-node-affinity";
constexpr std::string_view kVolumeZone = "volume-zone";
constexpr std::string_view kNoVolumeToBind = "no-volume-to-bind";
constexpr std::string_view kStorageCapacity = "storage-capacity";

// Resource claims.
constexpr std::string_view kResourceClaimMissing = "resource-claim-missing";
constexpr std::string_view kResourceClaimUnavailable = "resource-claim-unavailable";
constexpr std::string_view kDeviceClassMissing = "device-class-missing";
constexpr std::string_view kNoDevices = "no-devices";

// Why the API server refuses a pod.
constexpr std::string_view kInvalidPod = "invalid-pod";
constexpr std::string_view kLimitRange = "limit-range";
constexpr std::string_view kPodSecurity = "pod-security";
constexpr std::string_view kNamespaceMissing = "namespace-missing";
constexpr std::string_view kPriorityClassMissing = "priority-class-missing";
constexpr std::string_view kRuntimeClassMissing = "runtime-class-missing";
constexpr std::string_view kServiceAccountMissing = "service-account-missing";

// Why a controller makes no pod.
constexpr std::string_view kWaitsForEarlierPod = "waits-for-earlier-pod";
constexpr std::string_view kRolloutStuck = "rollout-stuck";
constexpr std::string_view kImmutableField = "immutable-field";
constexpr std::string_view kNotCreated = "not-created";  ///< The cause is none that Allot simulates.

// Why a pod that has a node doesn't run.
constexpr std::string_view kNodeGone = "node-gone";
constexpr std::string_view kNodeNotReady = "node-not-ready";
constexpr std::string_view kKubeletRejected = "kubelet-rejected";
constexpr std::string_view kPodFailed = "pod-failed";
constexpr std::string_view kSetupFailing = "pod-setup-failing";
constexpr std::string_view kImagePull = "image-pull";
constexpr std::string_view kContainerNotCreated = "container-not-created";
constexpr std::string_view kInitFailing = "init-container-failing";
constexpr std::string_view kCrashLooping = "crash-loop";

// Policies, gangs and quotas.
constexpr std::string_view kSubsetFull = "subset-full";
constexpr std::string_view kPolicyFull = "policy-full";
constexpr std::string_view kGangIncomplete = "gang-incomplete";
constexpr std::string_view kQuotaExceeded = "quota-exceeded";
constexpr std::string_view kQuotaNeedsValue = "quota-needs-value";
constexpr std::string_view kCountingLimit = "counting-limit";
constexpr std::string_view kVictimPending = "victim-pending";

// What blocks a drain.
constexpr std::string_view kNoController = "no-controller";
constexpr std::string_view kSeveralBudgets = "several-budgets";
constexpr std::string_view kBudgetExhausted = "budget-exhausted";
constexpr std::string_view kJobWouldFail = "job-would-fail";

// What keeps an autoscaler from removing a node.
constexpr std::string_view kDoNotDisrupt = "do-not-disrupt";
constexpr std::string_view kScaleDownDisabled = "scale-down-disabled";
constexpr std::string_view kNotSafeToEvict = "not-safe-to-evict";
constexpr std::string_view kLocalStorage = "local-storage";

// What keeps a node in a plan, or blocks the plan.
constexpr std::string_view kReplacementPending = "replacement-pending";
constexpr std::string_view kStaysPending = "stays-pending";
constexpr std::string_view kDependsOnChoice = "depends-on-choice";
constexpr std::string_view kRoomNeeded = "room-needed";
constexpr std::string_view kHeadroom = "headroom";
constexpr std::string_view kSurviveOutage = "survive-outage";
constexpr std::string_view kScheduledFiring = "scheduled-firing";
constexpr std::string_view kToleratesCordon = "tolerates-cordon";
constexpr std::string_view kControlPlane = "control-plane";
constexpr std::string_view kStaticPod = "static-pod";
constexpr std::string_view kUnknownScheduler = "unknown-scheduler";
constexpr std::string_view kNotSelected = "not-selected";

/// Of a decision that was stored without codes.
constexpr std::string_view kUnknown = "unknown";

}  // namespace reason
}  // namespace allot
