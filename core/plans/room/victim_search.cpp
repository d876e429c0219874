#include "core/plans/room/victim_search.h"

#include "core/placement/split.h"

namespace allot::plans {
namespace {

constexpr int kMaxDepth = 2;
constexpr int64_t kMaxEvictionsToCombine = 8;
constexpr int64_t kWorkForOnePod = 200'000;
/// What it costs to have evictions tried out.
constexpr int64_t kWorkToAccept = 200;

/// How much more of the resource the node would need for this request.
int64_t lackOf(const ClusterState& cluster, NodeId node, std::string_view resource, Amount request) {
  const ResourceByNode& amounts = cluster.resources().of(resource);
  return amounts.requested[node] + NodeResources::capped(request) - amounts.allocatable[node];
}

/// The pods on other nodes that keep `pod` out of the node's zone, or another of its domains.
std::vector<const Pod*> repellingFromElsewhere(const ClusterState& cluster, const Pod& pod, NodeId node) {
  std::vector<const Pod*> pods;
  for (const PodAffinityTerm& term : pod.constraints->antiAffinity) {
    if (term.topologyKey == kHostnameTopologyKey) continue;
    const std::vector<int>& domainOf = cluster.topology(term.topologyKey).domainOf;
    const PodMatcher matcher(term, pod);
    for (const NodeId other : cluster.nodes()) {
      if (other == node || domainOf[other] != domainOf[node] || domainOf[node] == Topology::kNoLabel) continue;
      std::ranges::copy_if(cluster.podsOn(other), std::back_inserter(pods),
                           [&](const Pod* resident) { return cluster.matches(matcher, *resident); });
    }
  }
  return pods;
}

bool areInterchangeable(const Pod& a, const Pod& b) { return a.owner == b.owner && areAlike(a, b); }

}  // namespace

VictimSearch::VictimSearch(const Snapshot& snapshot, Gaps& gaps)
    : model_(snapshot), simulation_(model_.simulation()), order_(model_), holds_(model_, gaps) {}

bool VictimSearch::spend(int64_t units) {
  workLeft_ -= units;
  return workLeft_ >= 0;
}

const Pod& VictimSearch::replacementFor(const Pod& pod) {
  if (const Pod* known = lookup(replacements_, &pod)) return *known;
  return replacements_.emplace(&pod, replacementOf(pod)).first->second;
}

bool VictimSearch::mayEvict(const Pod& pod) {
  const auto [entry, isNew] = mayEvict_.try_emplace(&pod);
  // A pod without a node's name is one that this search has placed.
  if (isNew) entry->second = !pod.node.empty() && pod.active() && !pod.isDaemonOrStatic() && holds_.ofPod(pod).empty();
  return entry->second;
}

Reasons VictimSearch::whyNoNode(const Pod& pod) { return simulation_.diagnose(pod).summary(); }

/// Evictions only move what is free.
bool VictimSearch::hasEnoughFreeInAll(const Pod& pod) const {
  return std::ranges::all_of(pod.effective->requests, [&](const auto& request) {
    double free = 0;
    for (const NodeId node : model_.cluster().nodes())
      free += static_cast<double>(std::max<int64_t>(-lackOf(model_.cluster(), node, request.first, Amount()), 0));
    return free >= static_cast<double>(request.second.value);
  });
}

/// The one that lacks least comes first.
NodeSet VictimSearch::nodesThatEvictionsCouldOpen(const Pod& pod) {
  std::vector<std::pair<double, NodeId>> byLack;
  for (const NodeId node : simulation_.allowedNodes(pod)) {
    double lack = 0;
    for (const auto& [resource, request] : pod.effective->requests) {
      if (request > Amount())
        lack = std::max(lack, Amount(lackOf(model_.cluster(), node, resource, request)) / request);
    }
    if (copiesWithin(model_.cluster().node(node).allocatable, pod.effective->requests) > 0)
      byLack.emplace_back(lack, node);
  }
  std::ranges::sort(byLack);
  NodeSet nodes;
  for (const auto& entry : byLack) nodes.push_back(entry.second);
  return nodes;
}

std::vector<const Pod*> VictimSearch::candidatesOn(const Pod& pod, NodeId node) {
  std::vector<const Pod*> pods = model_.cluster().podsOn(node);
  for (const Pod* other : repellingFromElsewhere(model_.cluster(), pod, node)) {
    if (std::ranges::count(pods, other) == 0) pods.push_back(other);
  }
  std::erase_if(pods, [&](const Pod* each) { return !mayEvict(*each); });
  order_.sort(pods);
  std::ranges::stable_sort(pods, std::greater(), [&](const Pod* each) { return order_.sizeOf(*each); });
  return pods;
}

bool VictimSearch::couldFreeEnough(const Attempt& attempt, size_t first, int64_t evictionsLeft) const {
  return std::ranges::all_of(attempt.need.pod->effective->requests, [&](const auto& request) {
    int64_t lack = lackOf(model_.cluster(), attempt.node, request.first, request.second);
    if (lack <= 0 || request.second <= Amount()) return true;
    std::vector<Amount> amounts;
    for (size_t i = first; i < attempt.candidates.size(); ++i)
      amounts.push_back(amountIn(attempt.candidates[i]->effective->requests, request.first));
    std::ranges::sort(amounts, std::greater());
    amounts.resize(std::min<size_t>(amounts.size(), evictionsLeft));
    for (const Amount amount : amounts) lack -= NodeResources::capped(amount);
    return lack <= 0;
  });
}

/// The attempt's victims are off their nodes, and its pod fits.
bool VictimSearch::goOnAfter(const Attempt& attempt, int64_t evictionsLeft) {
  const Evictions before = evictions_;
  Simulation::Checkpoint checkpoint(simulation_);
  simulation_.bind(*attempt.need.pod, attempt.node);
  if (attempt.need.depth == 0) evictions_.cleared.insert(attempt.node);
  // The room for a victim must be there before that victim goes.
  evictions_.pods.insert(evictions_.pods.begin() + static_cast<ptrdiff_t>(settledEvictions_), attempt.victims.begin(),
                         attempt.victims.end());
  Needs needs = attempt.others;
  for (auto victim = attempt.victims.rbegin(); victim != attempt.victims.rend(); ++victim)
    needs.push_back({&replacementFor(**victim), attempt.need.depth + 1});
  if (placeAll(std::move(needs), evictionsLeft)) return true;
  checkpoint.rollback();
  evictions_ = before;
  return false;
}

bool VictimSearch::chooseVictims(Attempt& attempt, size_t first, int64_t evictionsLeft) {
  if (!couldFreeEnough(attempt, first, evictionsLeft) || evictionsLeft == 0) {
    if (first < attempt.candidates.size() && couldFreeEnough(attempt, first, std::ssize(attempt.candidates)))
      neededMoreEvictions_ = true;
    return false;
  }
  for (size_t i = first; i < attempt.candidates.size() && spend(1); ++i) {
    const Pod& victim = *attempt.candidates[i];
    if (i > first && areInterchangeable(victim, *attempt.candidates[i - 1])) continue;
    Simulation::Checkpoint checkpoint(simulation_);
    simulation_.evict(victim, nodeOf(victim));
    attempt.victims.push_back(&victim);
    const bool fits = simulation_.fits(*attempt.need.pod, attempt.node);
    if (fits ? goOnAfter(attempt, evictionsLeft - 1) : chooseVictims(attempt, i + 1, evictionsLeft - 1)) return true;
    attempt.victims.pop_back();
    checkpoint.rollback();
  }
  return false;
}

bool VictimSearch::makeRoomOnSomeNode(Need need, const Needs& others, int64_t evictionsLeft) {
  if (evictionsLeft == 0) neededMoreEvictions_ = true;
  if (evictionsLeft == 0) return false;
  for (const NodeId node : nodesThatEvictionsCouldOpen(*need.pod)) {
    if (!spend(1)) return false;
    if (need.depth > 0 && evictions_.cleared.contains(node)) continue;
    Attempt attempt{need, node, candidatesOn(*need.pod, node), others};
    if (chooseVictims(attempt, 0, evictionsLeft)) return true;
  }
  return false;
}

bool VictimSearch::placeAll(Needs needs, int64_t evictionsLeft) {
  if (needs.empty()) {
    if (!fewestForFirstPod_) fewestForFirstPod_ = std::ssize(evictions_.pods);
    return spend(kWorkToAccept) && (*accept_)(evictions_);
  }
  const Need need = needs.back();
  needs.pop_back();
  if (const std::optional<NodeId> node = simulation_.selectNode(*need.pod)) {
    Simulation::Checkpoint checkpoint(simulation_);
    simulation_.bind(*need.pod, *node);
    if (placeAll(needs, evictionsLeft)) return true;
    checkpoint.rollback();
    if (need.depth > 0) return false;
  }
  return need.depth < kMaxDepth && makeRoomOnSomeNode(need, needs, evictionsLeft);
}

/// For when there are too many ways to combine victims. It takes only pods that have room elsewhere.
bool VictimSearch::evictLargestFirst(const Pod& pod) {
  for (const NodeId node : nodesThatEvictionsCouldOpen(pod)) {
    Attempt attempt{{&pod, 0}, node, candidatesOn(pod, node)};
    Simulation::Checkpoint checkpoint(simulation_);
    for (const Pod* victim : attempt.candidates) {
      if (!spend(1)) break;
      const NodeSet& feasible = simulation_.feasibleNodes(replacementFor(*victim));
      if (std::ranges::all_of(feasible, [&](NodeId other) { return other == node; })) continue;
      simulation_.evict(*victim, nodeOf(*victim));
      attempt.victims.push_back(victim);
      if (!simulation_.fits(pod, node)) continue;
      if (goOnAfter(attempt, 0)) return true;
      break;
    }
    checkpoint.rollback();
  }
  return false;
}

bool VictimSearch::makeRoomFor(const Pod& pod, const Accept& accept) {
  if (!hasEnoughFreeInAll(pod)) return false;
  accept_ = &accept;
  settledEvictions_ = evictions_.pods.size();
  workLeft_ = kWorkForOnePod;
  int64_t evictions = 0;
  for (; evictions <= kMaxEvictionsToCombine; ++evictions) {
    neededMoreEvictions_ = false;
    if (placeAll({{&replacementFor(pod), 0}}, evictions)) return true;
    if (workLeft_ < 0) break;
    if (!neededMoreEvictions_) return false;
  }
  if (!fewestForFirstPod_) fewestForFirstPod_ = evictions;
  wasCutShort_ = true;
  workLeft_ = kWorkForOnePod;
  return evictLargestFirst(replacementFor(pod));
}

}  // namespace allot::plans
