#include "core/plans/consolidate/first_choice.h"

#include <cmath>
#include <numeric>
#include <queue>

namespace allot::plans {
namespace {

/// What is still missing of each demand, as nodes are kept.
class Deficits {
 public:
  Deficits(const std::vector<Demand>& demands, double margin, bool weighsScarcity) : demands_(demands) {
    constexpr double kRoundingError = 1e-9;
    for (const Demand& demand : demands) {
      const double supply = std::accumulate(demand.supply.begin(), demand.supply.end(), 0.0);
      missing_.push_back(std::min(demand.amount * (1 + margin), supply) * (1 - kRoundingError));
      const double scarcity = supply > 0 ? missing_.back() / supply : 0;
      worth_.push_back((weighsScarcity ? std::pow(scarcity, 4) : 1) / demand.amount);
    }
  }

  double gainOf(size_t candidate) const {
    double gain = 0;
    for (size_t i = 0; i < demands_.size(); ++i)
      gain += worth_[i] * std::clamp(missing_[i], 0.0, demands_[i].supply[candidate]);
    return gain;
  }

  /// `sign` is 1 to keep it, and -1 to let it go again.
  void keep(size_t candidate, int sign) {
    for (size_t i = 0; i < demands_.size(); ++i) missing_[i] -= sign * demands_[i].supply[candidate];
  }

 private:
  const std::vector<Demand>& demands_;
  std::vector<double> missing_;
  std::vector<double> worth_;
};

}  // namespace

Going firstChoice(const CandidateNodes& candidates, const Demands& demands, const Preference& preference, double margin,
                  const std::vector<size_t>& turns) {
  // Gains that are within about 2% of each other count as equal, since nodes of one type differ a little.
  constexpr double kLevelsPerDoubling = 35;
  Deficits deficits(demands.all(), margin, preference.weighsScarcity);
  using Rank = std::tuple<double, double, double, int64_t>;
  const auto rankOf = [&](size_t i) {
    const double gain = deficits.gainOf(i) / candidates.all[i].weight.approximately();
    return Rank(std::round(std::log2(gain) * kLevelsPerDoubling), -static_cast<double>(turns[i]),
                preference.valueOf(candidates.all[i]), -static_cast<int64_t>(i));
  };
  Going going(demands.pools().front().hasNode.size());
  std::priority_queue<Rank> queue;
  for (size_t i = 0; i < candidates.all.size(); ++i) {
    going[candidates.all[i].node] = true;
    queue.push(rankOf(i));
  }

  // A gain can only fall, so the best one is found without working out the others again.
  std::vector<size_t> kept;
  while (!queue.empty()) {
    const auto best = static_cast<size_t>(-std::get<3>(queue.top()));
    queue.pop();
    if (deficits.gainOf(best) <= 0) continue;
    if (const Rank rank = rankOf(best); !queue.empty() && rank < queue.top()) {
      queue.push(rank);
      continue;
    }
    deficits.keep(best, 1);
    kept.push_back(best);
  }

  // A node that was kept early may have become needless.
  std::ranges::reverse(kept);
  std::ranges::stable_sort(kept, std::greater(), [&](size_t i) { return candidates.all[i].weight; });
  for (const size_t candidate : kept) {
    deficits.keep(candidate, -1);
    if (deficits.gainOf(candidate) <= 0) continue;
    deficits.keep(candidate, 1);
    going[candidates.all[candidate].node] = false;
  }
  return going;
}

}  // namespace allot::plans
