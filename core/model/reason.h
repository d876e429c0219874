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

// Policies, gangs and quotas.
constexpr std::string_view kSubsetFull = "subset-full";
constexpr std::string_view kPolicyFull = "policy-full";
constexpr std::string_view kGangIncomplete = "gang-incomplete";
constexpr std::string_view kQuotaExceeded = "quota-exceeded";
constexpr std::string_view kQuotaNeedsValue = "quota-needs-value";
constexpr std::string_view kCountingLimit = "counting-limit";

// What blocks a drain.
constexpr std::string_view kNoController = "no-controller";
constexpr std::string_view kSeveralBudgets = "several-budgets";
constexpr std::string_view kBudgetExhausted = "budget-exhausted";

/// Of a decision that was stored without codes.
constexpr std::string_view kUnknown = "unknown";

}  // namespace reason
}  // namespace allot
