#include "core/plans/consolidate/candidates.h"

#include "core/placement/split.h"
#include "core/plans/holds.h"
#include "core/plans/node_weights.h"
#include "core/plans/trial.h"
#include "shared/base/error.h"

namespace allot::plans {
namespace {

/// Finds out at once what the search would find only by failing: that no other node takes one of its pods.
std::optional<Reason> podBoundTo(ClusterModel& model, NodeId node, const std::vector<const Pod*>& pods) {
  for (const Pod* pod : pods) {
    const Constraints& rules = *pod->constraints;
    const bool mayBeBound = pod->volumes || pod->devices || !rules.nodeSelector.empty() || !rules.nodeAffinity.empty();
    if (!mayBeBound || !rules.affinity.empty() || pod->scheduling.assignment) continue;
    const Pod replacement = replacementOf(*pod);
    const bool hasClaims = pod->volumes || pod->devices;
    if (!hasClaims && model.simulation().allowedNodes(replacement).size() > 1) continue;

    Simulation::Checkpoint checkpoint(model.simulation());
    model.simulation().evict(*pod, node);
    const NodeSet& feasible = model.simulation().feasibleNodes(replacement);
    const bool hasOtherNode = std::ranges::any_of(feasible, [&](NodeId other) { return other != node; });
    checkpoint.rollback();
    if (hasOtherNode) continue;

    Trial trial(model, 0, {});
    trial.cordon(node);
    if (const std::optional<Failure> failure = trial.evict(*pod)) return failure->asReason();
  }
  return std::nullopt;
}

}  // namespace

std::pair<Money, int64_t> CandidateNodes::scoreOf(const Going& going) const {
  std::pair<Money, int64_t> score;
  for (const CandidateNode& candidate : all) {
    if (!going[candidate.node]) continue;
    score.first += candidate.weight;
    score.second -= std::ssize(candidate.pods);
  }
  return score;
}

CandidateNodes findCandidates(ClusterModel& model, const Selector& selector, Gaps& gaps) {
  const EvictionOrder order(model);
  Holds holds(model, gaps);
  CandidateNodes candidates;
  std::vector<const Node*> nodes;
  std::vector<const Pod*> pods;
  bool anyIsSelected = false;
  for (const NodeId id : model.cluster().nodes()) {
    const Node& node = model.cluster().node(id);
    if (!matches(selector, node.labels)) {
      candidates.holds[id] = {{reason::kNotSelected, "Node/" + node.name, "the selector doesn't match it"}};
      continue;
    }
    anyIsSelected = true;
    CandidateNode candidate{.node = id, .pods = model.evictableOn(id)};
    std::vector<Reason> why = holds.ofRemoval(id);
    if (const auto bound = why.empty() ? podBoundTo(model, id, candidate.pods) : std::nullopt) why.push_back(*bound);
    if (!why.empty()) {
      candidates.holds[id] = std::move(why);
      continue;
    }
    for (const Pod* pod : candidate.pods) {
      candidate.load += order.sizeOf(*pod);
      candidate.largestPod = std::max(candidate.largestPod, order.sizeOf(*pod));
      pods.push_back(pod);
    }
    nodes.push_back(&node);
    candidates.all.push_back(std::move(candidate));
  }
  if (!anyIsSelected && !selector.empty())
    fail(Fault::NotFound, "no node has the labels {}", quote(formatSelector(selector)));

  const std::vector<Money> weights = weightsOf(nodes, model.prices());
  for (size_t i = 0; i < weights.size(); ++i) candidates.all[i].weight = weights[i];
  order.sort(pods);
  for (const Pod* pod : pods) candidates.evictions.emplace_back(pod, model.cluster().find(pod->node).value());
  return candidates;
}

}  // namespace allot::plans
