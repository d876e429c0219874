#include "core/placement/what_if/limited_outcome.h"

#include <algorithm>

#include "core/model/notice_codes.h"
#include "core/placement/limited.h"

namespace allot {
namespace {

std::vector<PodPlacement> withoutNodes(const std::vector<PodPlacement>& pods) {
  std::vector<PodPlacement> limited;
  limited.reserve(pods.size());
  for (const PodPlacement& pod : pods) {
    limited.push_back(
        {.pod = pod.pod, .subset = pod.subset, .reasons = limitedReasons(pod.reasons), .created = pod.created});
  }
  return limited;
}

Placement limitedPlacement(const Placement& full, Gaps& gaps) {
  Placement limited{.ns = full.ns,
                    .identity = full.identity,
                    .policy = full.policy,
                    .existing = full.existing,
                    .add = withoutNodes(full.add),
                    .remove = withoutNodes(full.remove),
                    .pending = withoutNodes(full.pending),
                    .rollout = full.rollout,
                    .missing = full.missing,
                    .requestsBefore = full.requestsBefore,
                    .requestsAfter = full.requestsAfter};
  if (full.limitedBy) limited.limitedBy = limitedReasons(*full.limitedBy);

  const ObjectRef workload{full.identity.kind, full.ns, full.identity.name};
  Notices notes;
  for (const Notice& note : full.notes) notes.push_back(attributedTo(workload, note));
  for (const Victim& victim : full.preempt) {
    if (victim.ns == full.ns) {
      limited.preempt.push_back({victim.ns, victim.pod});
    } else {
      addOnce(notes, shownToEveryone(attributedTo(workload, {notice::kPreempts, std::nullopt,
                                                             "it would preempt pods of lower priority elsewhere"})));
    }
  }
  for (Notice& note : limitedNotices(notes, full.ns)) gaps.warn(std::move(note));
  return limited;
}

}  // namespace

Outcome limitedOutcome(const Outcome& full, const std::string& ns) {
  Outcome limited{.gaps = limitedGaps(full.gaps, ns)};
  for (const Placement& placement : full.placements) {
    if (placement.ns == ns) limited.placements.push_back(limitedPlacement(placement, limited.gaps));
  }
  for (const Reason& blocker : full.blockers) limited.blockers.push_back(limitedReason(blocker));
  if (limited.fits() && !full.fits()) {
    limited.blockers.emplace_back(reason::kVictimPending, "Namespace/" + ns,
                                  "it would preempt pods elsewhere that then find no node");
  }
  return limited;
}

}  // namespace allot
