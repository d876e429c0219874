#pragma once

#include "core/model/notice.h"

// The codes of notices. They are a released interface: add to them, but rename none. docs/reference.md lists them.
// A code is closed to callers with limited rights unless it says otherwise.
namespace allot::notice {

using enum NoticeCode::Visibility;

// The sources of a snapshot.
constexpr NoticeCode kOutOfDate{"out-of-date"};           ///< Nodes or pods can't be watched.
constexpr NoticeCode kKindIncomplete{"kind-incomplete"};  ///< A kind could not be listed.
constexpr NoticeCode kKindNotGiven{"kind-not-given"};     ///< A pod refers to a kind of which the files hold none.
constexpr NoticeCode kObjectLeftOut{"object-left-out"};   ///< An object could not be decoded.
constexpr NoticeCode kInvalidObject{"invalid-object"};    ///< One of Allot's own objects has a bad spec.
constexpr NoticeCode kInvalidSchedule{"invalid-object", OwnNamespace};
constexpr NoticeCode kUnknownKind{"unknown-kind"};          ///< A document holds containers that are not counted.
constexpr NoticeCode kDocumentSkipped{"document-skipped"};  ///< A document was skipped, and no pod is lost by that.
constexpr NoticeCode kSuspiciousValue{"suspicious-value"};  ///< A valid value that is hardly meant, as `memory: 256m`.
constexpr NoticeCode kGivenTwice{"given-twice"};            ///< The input has an object or a key twice.
constexpr NoticeCode kInputIncomplete{"input-incomplete"};  ///< The input is empty, or one page of a list.
constexpr NoticeCode kMoreNotices{"more-notices"};          ///< The list of notices was cut short.

// Nodes and their agents.
constexpr NoticeCode kAgentStale{"agent-stale"};
constexpr NoticeCode kAgentMissing{"agent-missing"};
constexpr NoticeCode kAgentBlindSpot{"agent-blind-spot"};  ///< An agent says that it can't see something.
constexpr NoticeCode kClockSkew{"clock-skew"};
constexpr NoticeCode kUnlistedNodes{"unlisted-nodes"};  ///< Pods are bound to nodes that are not in the snapshot.

// Placement.
constexpr NoticeCode kWouldBeRefused{"would-be-refused"};  ///< The API server would refuse the pod.
constexpr NoticeCode kNotModelled{"not-modelled"};         ///< The answer depends on something that Allot leaves out.
constexpr NoticeCode kUnknownScheduler{"unknown-scheduler"};
constexpr NoticeCode kDependsOnOrder{"depends-on-order"};  ///< The cluster may do things in another order.
constexpr NoticeCode kSurgeDoesNotFit{"surge-does-not-fit"};
constexpr NoticeCode kRolloutHeld{"rollout-held"};  ///< A changed template doesn't reach all pods by itself.
constexpr NoticeCode kReplicasFromHpa{"replicas-from-hpa"};
constexpr NoticeCode kInjectedContainer{"injected-container"};
constexpr NoticeCode kRoomTaken{"room-taken"};  ///< Pods that are Pending now get their nodes first.
constexpr NoticeCode kPreempts{"preempts"};
constexpr NoticeCode kNamespaceEmpty{"namespace-empty"};  ///< It holds no pod and no workload.
constexpr NoticeCode kSchedulingGate{"scheduling-gate"};
constexpr NoticeCode kEventsUnreadable{"events-unreadable"};
constexpr NoticeCode kPolicyProblem{"policy-problem", OwnNamespace};
constexpr NoticeCode kDomainProblem{"domain-problem"};

// Schedules.
constexpr NoticeCode kTargetMissing{"schedule-target-missing", OwnNamespace};
constexpr NoticeCode kFightsHpa{"schedule-fights-hpa", OwnNamespace};
constexpr NoticeCode kFiringAdjusted{"firing-adjusted", OwnNamespace};  ///< A job doesn't do just what it says.

// Plans and cost.
constexpr NoticeCode kSearchCutShort{"search-cut-short"};
constexpr NoticeCode kLimitUnmet{"limit-unmet"};  ///< The cluster misses a plan's limit even without the plan.
constexpr NoticeCode kLosesLocalData{"loses-local-data"};
constexpr NoticeCode kNoPrices{"no-prices", Everyone};
constexpr NoticeCode kUnpricedNodes{"unpriced-nodes"};
constexpr NoticeCode kPartlyPriced{"partly-priced", Everyone};
constexpr NoticeCode kResourceWithoutRate{"resource-without-rate"};
constexpr NoticeCode kLaterPrices{"later-prices", Everyone};  ///< A time without a PriceList is priced by the next one.
constexpr NoticeCode kOtherCurrency{"other-currency"};

// Right-sizing.
constexpr NoticeCode kUsageFromPrometheus{"usage-from-prometheus", Everyone};

// Findings.
constexpr NoticeCode kChecksSkipped{"checks-skipped"};  ///< Some types of findings can neither open nor close.

// Extended resources.
constexpr NoticeCode kRegistrationShadowed{"registration-shadowed"};  ///< An older registration wins on some nodes.
constexpr NoticeCode kNoNodeMatches{"no-node-matches"};
constexpr NoticeCode kNotRegistered{"not-registered"};
constexpr NoticeCode kBelowRequests{"below-requests"};
constexpr NoticeCode kCrdMissing{"crd-missing"};

// History.
constexpr NoticeCode kTruncated{"truncated", Everyone};  ///< There are more items than the answer holds.
constexpr NoticeCode kNothingRecorded{"nothing-recorded", Everyone};
constexpr NoticeCode kHistoryBegins{"history-begins", Everyone};
constexpr NoticeCode kHistoryCoarse{"history-coarse", Everyone};
constexpr NoticeCode kHistoryGap{"history-gap", Everyone};
constexpr NoticeCode kStallsUnknown{"stalls-unknown", Everyone};
constexpr NoticeCode kRemoteUnreadable{"remote-unreadable", Everyone};
constexpr NoticeCode kRemoteWriteFailing{"remote-write-failing"};
constexpr NoticeCode kDiskFull{"disk-full"};
constexpr NoticeCode kOverMaxDisk{"over-max-disk"};
constexpr NoticeCode kHistoryDamaged{"history-damaged", Everyone};  ///< A part of the history file can't be read.
constexpr NoticeCode kClockJumped{"clock-jumped", Everyone};  ///< The aggregator doesn't believe its machine's clock.

// The command line.
constexpr NoticeCode kWebhookUnchecked{"webhook-unchecked"};  ///< `allot cleanup` could not look for the webhook.

}  // namespace allot::notice
