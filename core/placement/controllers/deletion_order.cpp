#include "core/placement/controllers/deletion_order.h"

#include <algorithm>
#include <bit>
#include <random>
#include <tuple>

#include "core/placement/scale_in.h"

namespace allot {
namespace {

/// The controller compares ages by their power of two, and so takes any of the pods that are about equally old.
int ageClassOf(const Replica& replica, Time now) {
  if (!replica.holdsOriginal()) return 0;
  const auto age = std::chrono::duration_cast<std::chrono::seconds>(now - replica.original->scheduling.created);
  constexpr std::chrono::seconds kAllNewBelow = 2min;  // Young pods change their class within moments.
  const auto nanoseconds = static_cast<uint64_t>(std::max(age, kAllNewBelow).count()) * 1'000'000'000U;
  return static_cast<int>(std::bit_width(nanoseconds));
}

}  // namespace

DeletionOrder::DeletionOrder(ControlPlane& plane, const Pod& prototype, const std::vector<Replica*>& replicas,
                             uint32_t seed)
    : now_(plane.snapshot().time), seed_(seed), policy_(plane.scheduler().policyFor(prototype)) {
  if (policy_ == nullptr) return;
  std::vector<const Pod*> pods;
  for (const Replica* replica : replicas) {
    if (replica->original != nullptr) pods.push_back(replica->original);
  }
  std::ranges::stable_sort(pods, {}, [](const Pod* pod) { return pod->scheduling.created; });
  costs_ = deletionCosts(plane.snapshot(), *policy_, pods);
}

int64_t DeletionOrder::costOf(const Replica& replica) const {
  if (replica.original == nullptr) return 0;
  const Scheduling& scheduling = replica.original->scheduling;
  const bool keepsOwnCost = policy_ == nullptr || scheduling.deletionCostSetByUser;
  return keepsOwnCost ? scheduling.deletionCost.value_or(0) : costs_.at(replica.original);
}

bool DeletionOrder::sort(std::vector<Replica*>& replicas, const std::vector<Replica*>& others) const {
  std::unordered_map<NodeId, int> podsOnNode;
  for (const std::vector<Replica*>* list : {&std::as_const(replicas), &others}) {
    for (const Replica* replica : *list) {
      if (replica->decision.node) ++podsOnNode[*replica->decision.node];
    }
  }
  // First go pods without a node, then those that are starting, then unready ones, then those with the lowest cost,
  // then those on the most crowded node, and then the newest.
  using Rank = std::tuple<bool, bool, bool, int64_t, int, int>;
  std::vector<std::pair<Rank, Replica*>> ranked;
  for (Replica* replica : replicas) {
    const bool isStarting = replica->holdsOriginal() && replica->original->phase == "Pending";
    const int crowd = replica->decision.node ? podsOnNode[*replica->decision.node] : 0;
    ranked.emplace_back(Rank(replica->running(), !isStarting, replica->available(), costOf(*replica), -crowd,
                             ageClassOf(*replica, now_)),
                        replica);
  }
  if (seed_ == 0) {
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.second->pod->scheduling.created; });
  } else {
    std::ranges::shuffle(ranked, std::minstd_rand(seed_ * 7919 + static_cast<uint32_t>(ranked.size())));
  }
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<Rank, Replica*>::first);

  bool hadChoice = false;
  for (size_t i = 0; i < ranked.size(); ++i) {
    replicas[i] = ranked[i].second;
    const bool isEqual = i > 0 && ranked[i].first == ranked[i - 1].first;
    if (isEqual && replicas[i]->decision.node != replicas[i - 1]->decision.node) hadChoice = true;
  }
  return hadChoice;
}

}  // namespace allot
