#include "core/scheduler/framework/diagnosis.h"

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

std::vector<std::vector<Obstacle>> Diagnosis::obstacles() const {
  std::vector<std::vector<Obstacle>> byPosition(nodes_.size());
  for (const Failure& failure : failures_) {
    const KnownReason& known = reasons_[failure.reason];
    byPosition[failure.position].push_back({known.reason, failure.missing, known.plugin, failure.reported});
  }
  return byPosition;
}

Reasons Diagnosis::summary() const {
  if (nodes_.empty()) return {{{reason::kNoNodes, "", "no nodes available to schedule pods"}, 0}};
  Reasons summary;
  for (const KnownReason& known : reasons_) {
    if (known.timesReported > 0) summary[known.reason] += known.timesReported;
  }
  return summary;
}

}  // namespace allot
