#include "core/placement/stuck/grouping.h"

#include <algorithm>
#include <array>
#include <functional>

namespace allot {
namespace {

/// Each pod of a StatefulSet has a claim of its own, and to part them by its name would make a group of every pod.
constexpr std::array kReasonsAboutOneClaim{
    reason::kClaimMissing,    reason::kClaimUnbound,         reason::kClaimInUse,
    reason::kVolumeMissing,   reason::kVolumeNodeAffinity,   reason::kVolumeZone,
    reason::kNoVolumeToBind,  reason::kResourceClaimMissing, reason::kResourceClaimUnavailable,
    reason::kStorageCapacity, reason::kWaitsForEarlierPod};

/// A longer text is no heading. Each workload's summary has it in full.
constexpr size_t kMaxGroupText = 90;

Reason causeOrGapOf(const Explanation& explanation) {
  if (explanation.cause) return *explanation.cause;
  const Notice gap = explanation.gaps.unknowns().at(0);
  return {gap.code.name, gap.about && gap.about->name.empty() ? gap.about->kind : "", gap.text};
}

std::string codeAsWords(std::string code) {
  std::ranges::replace(code, '-', ' ');
  return code;
}

}  // namespace

StuckPods& StuckGrouping::entryFor(const std::string& ns, const Owner& workload, const Explanation& explanation) {
  const Reason cause = causeOrGapOf(explanation);
  const bool subjectCounts = std::ranges::count(kReasonsAboutOneClaim, cause.code) == 0;
  const CauseKey key(explanation.verdict(), cause.code, subjectCounts ? cause.subject : "");
  Group& group = groups_.try_emplace(key, Group{cause}).first->second;
  // The group's own words must hold for all of its pods.
  if (group.cause.subject != cause.subject) group.cause.subject.clear();
  if (group.cause.text != cause.text || cause.text.size() > kMaxGroupText) group.cause.text = codeAsWords(cause.code);

  const auto [entry, isNew] = group.workloads.try_emplace(ns + "/" + workload.kind + "/" + workload.name);
  if (isNew) entry->second = {.ns = ns, .workload = workload, .explanation = explanation};
  return entry->second;
}

std::vector<StuckGroup> StuckGrouping::take() {
  std::vector<StuckGroup> sorted;
  for (auto& [key, group] : groups_) {
    StuckGroup& taken = sorted.emplace_back(StuckGroup{group.cause, std::get<Verdict>(key)});
    for (auto& entry : group.workloads) {
      taken.count += entry.second.count;
      taken.workloads.push_back(std::move(entry.second));
    }
    std::ranges::stable_sort(taken.workloads, std::greater(), &StuckPods::count);
  }
  std::ranges::stable_sort(sorted, std::greater(), &StuckGroup::count);
  return sorted;
}

}  // namespace allot
