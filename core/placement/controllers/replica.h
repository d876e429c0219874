#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/placement/policy_scheduler.h"

namespace allot {

/// One of a workload's places for a pod, as a simulation goes on. It outlasts an eviction, and then holds the new pod.
struct Replica {
  enum class State {
    Wanted,  ///< Its controller has yet to create the pod, or the API server has refused it.
    Pending,
    Running,
    Deleted,
  };

  State state = State::Wanted;
  const Pod* pod = nullptr;
  const Pod* original = nullptr;  ///< The pod of the snapshot that it began with, if any.
  bool originalIsGone = false;
  std::string originalSubset;
  std::optional<NodeId> pinnedNode;               ///< A DaemonSet's pod can have no other node.
  const std::vector<Reason>* refusals = nullptr;  ///< Why admission refuses the pod.
  Decision decision;                              ///< Its node, or the reasons why it has none.
  bool assumed = false;                           ///< The scheduler counts it, on a node or in a policy.
  bool wasPreempted = false;
  std::vector<const Pod*> victims;  ///< The pods of the snapshot that it has preempted.

  bool running() const { return state == State::Running; }
  bool waiting() const { return state == State::Wanted || state == State::Pending; }
  bool holdsOriginal() const { return original != nullptr && !originalIsGone; }
  /// A pod that gets its node in the simulation is taken to become ready. One that is unready now stays so.
  bool available() const {
    return running() && (!holdsOriginal() || original->node.empty() || original->scheduling.countsAsReady());
  }
  /// Pods with a priority below zero are there to be preempted, so nobody misses one that was.
  bool isExpendable() const { return wasPreempted && original->priority < 0; }
};

}  // namespace allot
