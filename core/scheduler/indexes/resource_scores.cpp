#include "core/scheduler/indexes/resource_scores.h"

namespace allot {

size_t ResourceScores::findOrReplace(const std::vector<Weighted>& configured) {
  const auto isWanted = [&](const Kept& kept) { return kept.configured == &configured && kept.resources == counted_; };
  if (!kept_.empty() && isWanted(kept_[prepared_])) return prepared_;
  if (const auto found = std::ranges::find_if(kept_, isWanted); found != kept_.end()) return found - kept_.begin();

  const size_t position = made_++ % kMaxKept;
  Kept& kept = position == kept_.size() ? kept_.emplace_back() : kept_[position];
  kept.configured = &configured;
  kept.resources = counted_;
  kept.byNode.assign(cluster_.idLimit(), kUnknown);
  return position;
}

const std::vector<ScoredResource>& ResourceScores::prepare(const Pod& pod, const std::vector<Weighted>& resources,
                                                           MissingRequests missing) {
  const NodeResources& nodes = cluster_.resources();
  const EffectiveRequests& effective = *pod.effective;
  counted_.clear();
  for (const auto& [name, weight] : resources) {
    const int64_t request = NodeResources::capped(amountIn(effective.requests, name));
    if (missing == MissingRequests::StandIn && name == kCpu) {
      counted_.push_back({&nodes.scoredCpu(), NodeResources::capped(effective.scoredCpu), weight});
    } else if (missing == MissingRequests::StandIn && name == kMemory) {
      counted_.push_back({&nodes.scoredMemory(), NodeResources::capped(effective.scoredMemory), weight});
    } else if (isBasicResource(name) || request > 0) {
      counted_.push_back({&nodes.of(name), request, weight});
    }
  }
  prepared_ = findOrReplace(resources);
  return counted_;
}

}  // namespace allot
