#include <algorithm>
#include <cmath>

#include "core/scheduler/indexes/resource_scores.h"
#include "core/scheduler/plugins/make_plugin.h"
#include "shared/model/quantity.h"

namespace allot {
namespace {

/// Only extended resources can be ignored.
bool isIgnored(const SchedulerProfile& profile, std::string_view resource) {
  if (profile.ignoredResources.empty() && profile.ignoredResourceGroups.empty()) return false;
  if (!contains(resource, "/") || contains(resource, "kubernetes.io/")) return false;
  return std::ranges::count(profile.ignoredResources, resource) > 0 ||
         std::ranges::count(profile.ignoredResourceGroups, resource.substr(0, resource.find('/'))) > 0;
}

/// The value at `utilization` of the line through the points. It is level before the first and after the last.
int64_t scoreOnShape(const std::vector<ScoringStrategy::Point>& shape, int64_t utilization) {
  if (utilization <= shape.front().utilization) return shape.front().score;
  for (size_t i = 1; i < shape.size(); ++i) {
    const ScoringStrategy::Point& from = shape[i - 1];
    const ScoringStrategy::Point& to = shape[i];
    if (utilization > to.utilization) continue;
    return from.score +
           (to.score - from.score) * (utilization - from.utilization) / (to.utilization - from.utilization);
  }
  return shape.back().score;
}

/// The weighted mean over the resources that the node has.
int64_t scoreOfAllocation(const ScoringStrategy& strategy, const std::vector<ScoredResource>& resources, NodeId node) {
  using enum ScoringStrategy::Type;
  int64_t sum = 0;
  int64_t weights = 0;
  for (const ScoredResource& resource : resources) {
    const int64_t allocatable = resource.allocatableOn(node);
    if (allocatable <= 0) continue;
    const int64_t taken = resource.takenOn(node);
    int64_t score = (strategy.type == LeastAllocated ? allocatable - taken : taken) * kMaxScore / allocatable;
    if (strategy.type == RequestedToCapacityRatio) {
      score = scoreOnShape(strategy.shape, score);
      if (score == 0) continue;  // With this strategy, kube-scheduler leaves such a resource out of the mean.
    }
    sum += score * resource.weight;
    weights += resource.weight;
  }
  if (weights == 0) return 0;
  if (strategy.type == RequestedToCapacityRatio) {
    return std::llround(static_cast<double>(sum) / static_cast<double>(weights));
  }
  return weights == 2 ? sum / 2 : sum / weights;  // The usual case needs no division.
}

}  // namespace

/// Keeps a pod off nodes that lack room for its requests, and scores a node by how full it would be.
class NodeResourcesFit final : public Plugin {
 public:
  explicit NodeResourcesFit(const PluginContext& context)
      : Plugin(context, {.name = "NodeResourcesFit", .reportsEveryReason = true}) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    const Amounts& requests = pod.pod.effective->requests;
    require(kPods, Amount(1), candidates);
    for (const std::string_view resource : kBasicResources) require(resource, amountIn(requests, resource), candidates);
    for (const auto& [resource, amount] : requests) {
      if (!isBasicResource(resource) && !isIgnored(profileOf(pod), resource)) require(resource, amount, candidates);
    }
  }

  void score(const PodToPlace& pod, Scores& scores) override {
    const ScoringStrategy& strategy = profileOf(pod).scoringStrategy;
    const std::vector<ScoredResource>& resources =
        scores_.prepare(pod.pod, strategy.resources, ResourceScores::MissingRequests::StandIn);
    scores_.give(scores, [&](NodeId node) { return scoreOfAllocation(strategy, resources, node); });
  }

  void podMoved(const Pod& /*pod*/, NodeId node, int /*change*/) override { scores_.forget(node); }
  void nodeAdded(NodeId node) override { scores_.forget(node); }

 private:
  void require(std::string_view resource, Amount request, Candidates& candidates) const {
    if (request <= Amount()) return;
    const int64_t amount = NodeResources::capped(request);
    const ResourceByNode& byNode = cluster().resources().of(resource);
    if (amount <= byNode.leastFree) return;
    const int64_t* allocatable = byNode.allocatable.data();
    const int64_t* requested = byNode.requested.data();
    const auto why = [&] {
      const std::string name(resource);
      return Reason(reason::kInsufficient, name, resource == kPods ? "Too many pods" : "Insufficient " + name);
    };
    const auto missing = [=](NodeId node) {
      return Amount(NodeResources::wrappingSum(requested[node], amount - allocatable[node]));
    };
    candidates.ruleOut([=](NodeId node) { return requested[node] > allocatable[node] - amount; }, why, missing);
  }

  ResourceScores scores_{cluster()};
};

template std::unique_ptr<Plugin> makePlugin<NodeResourcesFit>(const PluginContext&);

}  // namespace allot
