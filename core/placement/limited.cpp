#include "core/placement/limited.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// Their subjects and texts name only the pod's own objects, or are the API server's answer to its creator.
constexpr std::array kReasonsShownWhole{
    // The scheduler.
    reason::kInsufficient, reason::kGated, reason::kClaimMissing, reason::kClaimUnbound, reason::kClaimInUse,
    reason::kDiskConflict, reason::kVolumeMissing, reason::kVolumeNodeAffinity, reason::kVolumeZone,
    reason::kNoVolumeToBind, reason::kStorageCapacity, reason::kResourceClaimMissing, reason::kResourceClaimUnavailable,
    reason::kDeviceClassMissing, reason::kNoDevices,
    // The API server.
    reason::kInvalidPod, reason::kLimitRange, reason::kPodSecurity, reason::kNamespaceMissing,
    reason::kPriorityClassMissing, reason::kRuntimeClassMissing, reason::kServiceAccountMissing, reason::kQuotaExceeded,
    reason::kQuotaNeedsValue, reason::kImmutableField,
    // Controllers and policies.
    reason::kWaitsForEarlierPod, reason::kRolloutStuck, reason::kNotCreated, reason::kJobWouldFail, reason::kSubsetFull,
    reason::kPolicyFull, reason::kGangIncomplete, reason::kCountingLimit,
    // The pod's containers.
    reason::kImagePull, reason::kContainerNotCreated, reason::kInitFailing, reason::kCrashLooping};

/// Their texts are those of a FailedScheduling Event. Their subjects may be a node's taint or label.
constexpr std::array kReasonsShownWithoutSubject{
    reason::kUnschedulable,   reason::kNodeName,       reason::kUntoleratedTaint,     reason::kNodeAffinity,
    reason::kHostPort,        reason::kTopologySpread, reason::kTopologyLabel,        reason::kPodAffinity,
    reason::kPodAntiAffinity, reason::kNoNodes,        reason::kExistingAntiAffinity, reason::kVolumeLimit};

/// Where such a notice is about an object of the namespace, its text is about nothing else.
constexpr std::array kNoticesShownWhole{notice::kWouldBeRefused, notice::kSuspiciousValue, notice::kSurgeDoesNotFit,
                                        notice::kRolloutHeld,    notice::kReplicasFromHpa, notice::kInjectedContainer,
                                        notice::kSchedulingGate, notice::kPolicyProblem,   notice::kEventsUnreadable,
                                        notice::kGivenTwice};

bool isAboutNamespace(const Notice& notice, std::string_view ns) { return notice.about && notice.about->ns == ns; }

bool isShownWhole(const Notice& notice, std::string_view ns) {
  if (notice.code.visibility == NoticeCode::Visibility::Everyone) return true;
  return isAboutNamespace(notice, ns) && std::ranges::count(kNoticesShownWhole, notice.code) > 0;
}

Notice limitedGap(const Notice& gap, std::string_view ns) {
  if (isShownWhole(gap, ns)) return shownToEveryone(gap);
  if (gap.code == notice::kKindIncomplete && gap.about) {
    const std::string& kind = gap.about->kind;
    return shownToEveryone({gap.code, ObjectRef{kind},
                            "this answer may be wrong, because the list of " + kind + " objects is incomplete"});
  }
  static const ByName<std::string> kTexts{
      {"out-of-date", "the cluster may have changed since Allot last saw it"},
      {"depends-on-order", "this depends on the order in which the cluster happens to do things"},
      {"unknown-scheduler", "nobody is known to serve a pod's scheduler name"},
      {"scheduling-gate", "a pod has a scheduling gate that only its owner can lift"}};
  const std::string* known = lookup(kTexts, gap.code.name);
  const Notice general{gap.code, std::nullopt,
                       known != nullptr ? *known
                                        : "this depends on something that Allot can't work out; a reader of the "
                                          "whole cluster is told what"};
  return shownToEveryone(isAboutNamespace(gap, ns) ? attributedTo(*gap.about, general) : general);
}

}  // namespace

Reason limitedReason(const Reason& reason) {
  const std::string_view code = reason.code;
  if (std::ranges::count(kReasonsShownWhole, code) > 0) return reason;
  if (std::ranges::count(kReasonsShownWithoutSubject, code) > 0) return {code, "", reason.text};
  if (code == reason::kOutsideDomain) return {code, "", "node(s) were outside its scheduler domain"};
  if (code == reason::kReservedForDomain) return {code, "", "node(s) were reserved for another scheduler domain"};
  if (code == reason::kNodeGone) return {code, "", "its node is gone"};
  if (code == reason::kNodeNotReady) return {code, "", "its node is not ready"};

  // The subject is one word of the kubelet's, such as OutOfcpu. Its message may go on to tell of the node.
  const std::string word = reason.subject.empty() ? "" : " (" + reason.subject + ")";
  if (code == reason::kKubeletRejected) return {code, reason.subject, "the kubelet rejected it" + word};
  if (code == reason::kSetupFailing) return {code, reason.subject, "the kubelet can't set it up" + word};
  if (code == reason::kPodFailed) return {code, reason.subject, "it has failed" + word};
  return {code, "", reason.code};
}

Reasons limitedReasons(const Reasons& reasons) {
  Reasons limited;
  for (const auto& [reason, nodes] : reasons) limited[limitedReason(reason)] += nodes;
  return limited;
}

Notices limitedNotices(const Notices& notices, std::string_view ns) {
  Notices limited;
  for (const Notice& notice : notices) {
    if (isShownWhole(notice, ns)) addOnce(limited, shownToEveryone(notice));
  }
  return limited;
}

Gaps limitedGaps(const Gaps& gaps, std::string_view ns) {
  Gaps limited;
  for (const Notice& gap : gaps.unknowns()) limited.note(limitedGap(gap, ns));
  if (gaps.verdict(false) == Verdict::Unknown) limited.doubtNo();
  Notices warnings;
  gaps.addTo(warnings);
  for (Notice& warning : limitedNotices(warnings, ns)) limited.warn(std::move(warning));
  return limited;
}

Notice shownToEveryone(Notice notice) {
  notice.code.visibility = NoticeCode::Visibility::Everyone;
  notice.detail.clear();
  return notice;
}

}  // namespace allot
