#pragma once

#include <set>
#include <unordered_map>

#include "core/placement/room.h"
#include "core/placement/split.h"

namespace allot {

/// Where one pod goes, and why.
struct Decision {
  const Policy* policy = nullptr;
  /// With a node, where it goes; without, what it waits for. A policy's pod with neither stays gated.
  std::optional<size_t> subset;
  std::optional<size_t> node;
  Reasons reasons;                 ///< Where there is no node.
  std::vector<std::string> steps;  ///< What became of each subset that was passed.

  std::string_view subsetName() const { return subset ? std::string_view(policy->subsets[*subset].name) : ""; }
};

/// Decides for one pod after another, each seeing those before. The what-ifs and the controller both go through it.
class Placer {
 public:
  /// A released pod that is not yet bound keeps its place in its subset, and the room of the node that it would get.
  /// `passedOver` holds subsets, as NAMESPACE/POLICY/SUBSET, whose wait for an autoscaler has lately run out.
  Placer(const Snapshot& snapshot, Gaps& gaps, Strategy strategy, std::set<std::string> passedOver = {});

  /// Changes nothing.
  Decision decide(const Pod& pod);
  /// `pod` must outlive this. One that gets no node still counts in its policy.
  void commit(const Pod& pod, const Decision& decision);
  Decision place(const Pod& pod);
  /// Takes a pod of the snapshot, or a committed one, off its node and out of its policy.
  void withdraw(const Pod& pod);
  /// Where a pod is counted now; empty where it isn't.
  std::optional<Decision> seatOf(const Pod& pod) const;

  const Policy* policyFor(const Pod& pod) const { return allot::policyFor(policies_, pod); }
  Room& room() { return room_; }
  const Split& splitOf(const Policy& policy) const { return splits_.at(&policy); }
  /// As given, and those in which a pod has now waited too long.
  const std::set<std::string>& passedOver() const { return passedOver_; }

 private:
  struct Seat {
    const Policy* policy;
    std::optional<size_t> subset, node;
  };

  void seatExisting(const Policy& policy, const Pod& pod);
  Decision decideWithin(const Policy& policy, const Pod& pod);
  Decision wait(Decision decision, const Pod& pod, size_t subset);
  /// `Room::best`, which for a run of like pods that fit nowhere is asked only once.
  std::optional<size_t> best(const Pod& pod, const Subset* subset);
  const Reasons& reasons(const Pod& pod, const Subset* subset);

  const Snapshot& snapshot_;
  Index<Policy> policies_;
  Room room_;
  std::set<std::string> passedOver_;
  std::map<const Policy*, Split> splits_;
  std::unordered_map<const Pod*, Seat> seats_;
  std::optional<Pod> lastTried_;
  std::map<const Subset*, std::optional<Reasons>>
      deadEnds_;  ///< For `lastTried_` and its like, until the room changes.
};

std::string keyOf(const Policy& policy, const Subset& subset);

}  // namespace allot
