#include <algorithm>
#include <cmath>

#include "core/scheduler/indexes/resource_scores.h"
#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

/// The steps are those of kube-scheduler, because another order would round differently.
double standardDeviation(const std::vector<double>& values) {
  if (values.size() < 2) return 0;
  if (values.size() == 2) return std::abs((values[0] - values[1]) / 2);
  const auto count = static_cast<double>(values.size());
  double total = 0;
  for (const double value : values) total += value;
  const double mean = total / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / count);
}

}  // namespace

/// Scores a node by how evenly its resources would be taken.
class NodeResourcesBalancedAllocation final : public Plugin {
 public:
  explicit NodeResourcesBalancedAllocation(const PluginContext& context)
      : Plugin(context, {.name = "NodeResourcesBalancedAllocation"}) {}

  void score(const PodToPlace& pod, Scores& scores) override {
    const std::vector<ScoredResource>& resources =
        scores_.prepare(pod.pod, profileOf(pod).balancedResources, ResourceScores::MissingRequests::Zero);
    if (std::ranges::all_of(resources, [](const ScoredResource& resource) { return resource.request == 0; })) return;
    scores_.give(scores, [&](NodeId node) { return balanceOf(resources, node); });
  }

  void podMoved(const Pod& /*pod*/, NodeId node, int /*change*/) override { scores_.forget(node); }
  void nodeAdded(NodeId node) override { scores_.forget(node); }

 private:
  int64_t balanceOf(const std::vector<ScoredResource>& resources, NodeId node) {
    shares_.clear();
    for (const ScoredResource& resource : resources) {
      const int64_t allocatable = resource.allocatableOn(node);
      if (allocatable > 0)
        shares_.push_back(static_cast<double>(resource.takenOn(node)) / static_cast<double>(allocatable));
    }
    return static_cast<int64_t>((1 - standardDeviation(shares_)) * kMaxScore);
  }

  ResourceScores scores_{cluster()};
  std::vector<double> shares_;  ///< It is a member so that its memory is reused.
};

template std::unique_ptr<Plugin> makePlugin<NodeResourcesBalancedAllocation>(const PluginContext&);

}  // namespace allot
