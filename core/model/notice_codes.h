#pragma once

#include "core/model/notice.h"

// The codes of notices. They are a released interface: add to them, but rename none. docs/reference.md lists them.
// A code is closed to callers with limited rights unless it says otherwise.
namespace allot::notice {

using enum NoticeCode::Visibility;

// The sources of a snapshot.
constexpr NoticeCode kOutOfDate{"out-of-date"};           ///< Nodes or pods can't be watched.
constexpr NoticeCode kKindIncomplete{"kind-incomplete"};  ///< A kind could not be listed.
constexpr NoticeCode kObjectLeftOut{"object-left-out"};   ///< An object could not be decoded.
constexpr NoticeCode kInvalidObject{"invalid-object"};    ///< One of Allot's own objects has a bad spec.
constexpr NoticeCode kInvalidSchedule{"invalid-object", OwnNamespace};
constexpr NoticeCode kUnknownKind{"unknown-kind"};          ///< A document holds containers, or has no kind.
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
constexpr NoticeCode kSchedulingGate{"scheduling-gate"};
constexpr NoticeCode kEventsUnreadable{"events-unreadable"};
constexpr NoticeCode kPolicyProblem{"policy-problem", OwnNamespace};
constexpr NoticeCode kDomainProblem{"domain-problem"};

// Schedules.
constexpr NoticeCode kTargetMissing{"schedule-target-missing", OwnNamespace};
constexpr NoticeCode kFightsHpa{"schedule-fights-hpa", OwnNamespace};
constexpr NoticeCode kFiringAdjusted{"firing-adjusted", OwnNamespace};  ///< A job doesn't do just what it says.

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
constexpr NoticeCode kRemoteUnreadable{"remote-unreadable", Everyone};
constexpr NoticeCode kRemoteWriteFailing{"remote-write-failing"};
constexpr NoticeCode kDiskFull{"disk-full"};
constexpr NoticeCode kOverMaxDisk{"over-max-disk"};

// The command line.
constexpr NoticeCode kWebhookUnchecked{"webhook-unchecked"};  ///< `allot cleanup` could not look for the webhook.

}  // namespace allot::notice
