#include "core/plans/consolidate/examiner.h"

#include <fmt/core.h>

#include <cmath>

namespace allot::plans {
namespace {

/// A forecast and outages cost as much as the whole cluster, so they follow only the first few trials.
constexpr uint32_t kTrialsWithReserves = 4;

Shortage shortageOf(const Failure& failure) {
  return {failure.asReason(), failure.pod->constraints, failure.pod->effective->requests};
}

}  // namespace

uint32_t Examiner::trialsOf(const Going& going, Care care) const {
  return trialsFor(candidates_.podsMovedBy(going) + std::ssize(model_.aboutToStart()), care);
}

std::optional<Failure> Examiner::takeSteps(Trial& trial, const Going& going) const {
  for (const CandidateNode& candidate : candidates_.all) {
    if (going[candidate.node]) trial.cordon(candidate.node);
  }
  if (std::vector<Failure> failures = trial.startThoseAboutTo(); !failures.empty()) return failures.front();
  for (const auto& [pod, node] : candidates_.evictions) {
    if (!going[node]) continue;
    if (std::optional<Failure> failure = trial.evict(*pod)) return failure;
  }
  for (const CandidateNode& candidate : candidates_.all) {
    if (going[candidate.node]) trial.remove(candidate.node);
  }
  return std::nullopt;
}

/// Each set of nodes that some pods are held to must keep its headroom, if one of those nodes goes.
std::optional<Examiner::Lack> Examiner::lackOfHeadroom(const Going& going) const {
  if (headroom_ <= 0) return std::nullopt;
  const ClusterState& cluster = model_.cluster();
  for (const Demands::Pool& pool : demands_.pools()) {
    const auto goesFromPool = [&](const CandidateNode& it) { return going[it.node] && pool.hasNode[it.node]; };
    const auto gone = std::ranges::find_if(candidates_.all, goesFromPool);
    if (!pool.isCertain || gone == candidates_.all.end()) continue;
    for (const std::string_view resource : {kCpu, kMemory}) {
      const ResourceByNode& amounts = cluster.resources().of(resource);
      double excess = 0;
      for (const NodeId node : cluster.nodes()) {
        if (!pool.hasNode[node] || cluster.node(node).unschedulable || cluster.node(node).ready == false) continue;
        excess += static_cast<double>(amounts.requested[node]) -
                  static_cast<double>(amounts.allocatable[node]) * (1 - headroom_);
      }
      if (excess < 0.5) continue;
      const Reason why(reason::kHeadroom, "Node/" + cluster.node(gone->node).name,
                       fmt::format("less than {} of the {} would be free", percent(headroom_), resource));
      return Lack{{.reason = why, .requests = {{std::string(resource), Amount(1)}}}, &pool};
    }
  }
  return std::nullopt;
}

std::optional<Examiner::Lack> Examiner::lackAfter(Trial& trial, const Going& going) const {
  if (std::optional<Lack> lack = lackOfHeadroom(going)) return lack;
  if (trial.seed() >= kTrialsWithReserves) return std::nullopt;
  const std::optional<Shortage> shortage = reserves_.shortageAfter(trial);
  return shortage ? std::optional(Lack{*shortage}) : std::nullopt;
}

std::optional<Reason> Examiner::objectionTo(const Going& going, Care care) {
  for (uint32_t seed = 0, trials = trialsOf(going, care); seed < trials; ++seed) {
    Trial trial(model_, seed, model_.pending());
    if (const std::optional<Failure> failure = takeSteps(trial, going)) return failure->asReason();
    if (const std::optional<Lack> lack = lackAfter(trial, going)) return lack->shortage.reason;
  }
  return std::nullopt;
}

void Examiner::keep(NodeId node, const Reason& why, Going& going) {
  going[node] = false;
  reasons_.insert_or_assign(node, why);
}

/// It keeps nodes for half of the pods, since each also takes pods off the others.
void Examiner::keepFor(const Lack& lack, Going& going) {
  const Shortage& shortage = lack.shortage;
  const ClusterState& cluster = model_.cluster();
  std::vector<std::tuple<bool, double, NodeId, int64_t>> choices;
  for (const CandidateNode& candidate : candidates_.all) {
    if (!going[candidate.node]) continue;
    const Node& node = cluster.node(candidate.node);
    const std::string* domain = lookup(node.labels, reserves_.surviveLabel());
    const int64_t copies = copiesWithin(roomBesideDaemons(cluster, candidate.node), shortage.requests);
    const bool helps = copies > 0 && !node.unschedulable &&
                       (lack.pool == nullptr || lack.pool->hasNode[candidate.node]) &&
                       (domain == nullptr || *domain != shortage.darkDomain) &&
                       selectsNode(*shortage.constraints, node.name, node.labels) &&
                       toleratesAll(shortage.constraints->tolerations, node.taints);
    const auto useful = static_cast<double>(std::clamp<int64_t>(copies, 1, shortage.pods));
    choices.emplace_back(!helps, candidate.weight.approximately() / useful, candidate.node,
                         std::max<int64_t>(copies, 1));
  }
  std::ranges::sort(choices);
  int64_t podsLeft = (shortage.pods + 1) / 2;
  for (auto choice = choices.begin(); choice != choices.end() && podsLeft > 0; podsLeft -= std::get<3>(*choice++))
    keep(std::get<2>(*choice), shortage.reason, going);
}

/// Those with the most pods.
void Examiner::keepMost(int64_t nodes, Going& going) {
  std::vector<const CandidateNode*> leaving;
  for (const CandidateNode& candidate : candidates_.all) {
    if (going[candidate.node] && !candidate.pods.empty()) leaving.push_back(&candidate);
  }
  std::ranges::stable_sort(leaving, std::greater(),
                           [](const auto* it) { return it->load / it->weight.approximately(); });
  leaving.resize(std::min<size_t>(leaving.size(), nodes));
  for (const CandidateNode* candidate : leaving) going[candidate->node] = false;
}

/// Where a pod fails, its own node stays, and the trial goes on. So one trial finds about as many nodes as are missing.
bool Examiner::mendInTrial(Going& going, uint32_t seed) {
  std::optional<Lack> lack;
  bool hasHeld = true;
  {
    Trial trial(model_, seed, model_.pending());
    for (const CandidateNode& candidate : candidates_.all) {
      if (going[candidate.node]) trial.cordon(candidate.node);
    }
    if (const std::vector<Failure> failures = trial.startThoseAboutTo(); !failures.empty()) {
      lack = {shortageOf(failures.front())};
      lack->shortage.pods = std::ssize(failures);
    }
    for (const auto& [pod, node] : candidates_.evictions) {
      const std::optional<Failure> failure = going[node] && !lack ? trial.evict(*pod) : std::nullopt;
      if (!failure) continue;
      hasHeld = false;
      keep(node, failure->asReason(), going);
      trial.uncordon(node);
      trial.start(*pod);
    }
    if (hasHeld && !lack) {
      for (const CandidateNode& candidate : candidates_.all) {
        if (going[candidate.node]) trial.remove(candidate.node);
      }
      lack = lackAfter(trial, going);
    }
  }
  if (lack) keepFor(*lack, going);
  return hasHeld && !lack;
}

Going Examiner::mend(Going going, double margin) {
  const auto leaving = [&] { return std::ranges::count(going, true); };
  for (uint32_t seed = 0; leaving() > 0 && seed < trialsOf(going, Care::Full);) {
    if (mendInTrial(going, seed++)) continue;
    keepMost(static_cast<int64_t>(margin * static_cast<double>(std::ssize(candidates_.all) - leaving())), going);
    seed = 0;
  }
  return going;
}

}  // namespace allot::plans
