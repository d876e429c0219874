#include "core/scheduler/framework/diagnosis.h"

#include <algorithm>

namespace allot {

Diagnosis::ReasonId Diagnosis::addReason(const PluginTraits& plugin, Reason reason) {
  const auto id = static_cast<ReasonId>(reasons_.size());
  const bool samePlugin = !reasons_.empty() && reasons_.back().plugin.name == plugin.name;
  reasons_.push_back({std::move(reason), plugin, samePlugin ? reasons_.back().firstOfPlugin : id});
  return id;
}

void Diagnosis::addFailure(size_t position, ReasonId reason, Amount missing) {
  KnownReason& known = reasons_[reason];
  ReasonId& first = firstFailure_[position];
  const bool reported = first == kNone || (known.plugin.reportsEveryReason && first >= known.firstOfPlugin);
  if (first == kNone) first = reason;
  known.timesReported += reported ? 1 : 0;
  failures_.push_back({static_cast<uint32_t>(position), reason, missing, reported});
}

void Diagnosis::rejectPod(ReasonId reason) {
  if (rejection_ == kNone) rejection_ = reason;
  for (size_t position = 0; position < nodes_.size(); ++position) addFailure(position, reason, Amount());
}

void Diagnosis::putFirst(size_t position, const Diagnosis& first) {
  if (first.failures_.empty() || rejection_ != kNone) return;
  std::vector<Failure> merged;
  for (const Failure& failure : first.failures_) {
    const KnownReason& known = first.reasons_[failure.reason];
    const ReasonId reason = addReason(known.plugin, known.reason);
    reasons_[reason].timesReported = failure.reported ? 1 : 0;
    merged.push_back({static_cast<uint32_t>(position), reason, failure.missing, failure.reported});
  }
  const auto isOfNode = [&](const Failure& failure) { return failure.position == position; };
  for (const Failure& failure : failures_) {
    if (!isOfNode(failure)) continue;
    KnownReason& known = reasons_[failure.reason];
    known.timesReported -= failure.reported ? 1 : 0;
    const bool isInBoth = std::ranges::count(first.reasons_, known.reason, &KnownReason::reason) > 0;
    if (!isInBoth) merged.push_back({failure.position, failure.reason, failure.missing, false});
  }
  std::erase_if(failures_, isOfNode);
  failures_.insert(failures_.end(), merged.begin(), merged.end());
}

std::vector<std::vector<Obstacle>> Diagnosis::obstacles() const {
  std::vector<std::vector<Obstacle>> byPosition(nodes_.size());
  for (const Failure& failure : failures_) {
    const KnownReason& known = reasons_[failure.reason];
    const bool reported = rejection_ == kNone ? failure.reported : failure.reason == rejection_;
    byPosition[failure.position].push_back({known.reason, failure.missing, known.plugin, reported});
  }
  return byPosition;
}

Reasons Diagnosis::summary() const {
  if (nodes_.empty()) return {{{reason::kNoNodes, "", "no nodes available to schedule pods"}, 0}};
  if (rejection_ != kNone) return {{reasons_[rejection_].reason, 0}};
  Reasons summary;
  for (const KnownReason& known : reasons_) {
    if (known.timesReported > 0) summary[known.reason] += known.timesReported;
  }
  return summary;
}

}  // namespace allot
