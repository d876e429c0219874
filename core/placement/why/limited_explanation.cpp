#include "core/placement/why/limited_explanation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/model/notice_codes.h"
#include "core/placement/limited.h"
#include "core/placement/why/missing_pods.h"

namespace allot {
namespace {

/// With these causes, the summary and the change speak only of the workload and its policy.
constexpr std::array kCausesWithinNamespace{reason::kPolicyFull, reason::kNotCreated, reason::kWaitsForEarlierPod,
                                            reason::kRolloutStuck};
/// These mostly rule out nodes that were never meant for the pod.
constexpr std::array kReasonsOfOtherPools{reason::kOutsideDomain, reason::kReservedForDomain, reason::kUnschedulable,
                                          reason::kNodeName,      reason::kUntoleratedTaint,  reason::kNodeAffinity};

/// The full answer takes its cause from the nearest node, which would tell more than the counts do.
Reason mostTellingOf(const Reasons& reasons) {
  const auto weight = [](const Reasons::value_type& entry) {
    return std::pair(std::ranges::count(kReasonsOfOtherPools, entry.first.code) == 0, entry.second);
  };
  return std::ranges::max_element(reasons, {}, weight)->first;
}

void describeBoundPod(Explanation& limited) {
  if (!limited.cause) {
    limited.summary = "It has a node, so the scheduler is done with it.";
    return;
  }
  limited.summary = fmt::format("It has a node, but {}.", limited.cause->text);
  limited.details.emplace_back("`kubectl describe pod` shows what the kubelet has said about it.");
}

void describeWaitingPod(const Explanation& full, Explanation& limited) {
  const bool isGated = full.cause && full.cause->code == reason::kGated;
  if (isGated) limited.change = fmt::format("have the owner of the gate {} lift it", full.cause->subject);
  if (!full.availability || full.availability->feasible > 0) {
    const bool hasRoom = full.availability || !full.cause;
    limited.summary = hasRoom ? "There is room for it." : "It has no node yet.";
    return;
  }
  limited.availability = {0, full.availability->nodes, limitedReasons(full.availability->reasons)};
  limited.summary = limited.availability->text();
  if (full.cause && !isGated) limited.cause = mostTellingOf(limited.availability->reasons);
}

}  // namespace

Explanation limitedExplanation(const Explanation& full, const std::string& ns) {
  Explanation limited{.subset = full.subset, .gaps = limitedGaps(full.gaps, ns)};
  if (full.cause) limited.cause = limitedReason(*full.cause);
  if (!full.refusals.empty()) {
    std::vector<Reason> refusals;
    std::ranges::transform(full.refusals, std::back_inserter(refusals), limitedReason);
    limited.cause.reset();
    addRefusals(refusals, limited);
  } else if (full.cause && std::ranges::count(kCausesWithinNamespace, full.cause->code) > 0) {
    limited.summary = full.summary;
    limited.change = full.change;
  } else if (full.isBound) {
    describeBoundPod(limited);
  } else {
    describeWaitingPod(full, limited);
  }

  for (const Explanation::Victim& victim : full.victims) {
    if (victim.ns == ns) limited.victims.push_back({victim.ns, victim.pod});
  }
  if (!full.victims.empty()) limited.details.emplace_back("It gets its room by preempting pods of lower priority.");
  limited.details.insert(limited.details.end(), full.ownDetails.begin(), full.ownDetails.end());
  for (const Notice& note : full.notes) {
    if (note.code == notice::kSchedulingGate) limited.notes.push_back(shownToEveryone(note));
  }
  return limited;
}

}  // namespace allot
