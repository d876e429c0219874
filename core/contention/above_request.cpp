#include "core/contention/above_request.h"

namespace allot {

/// The kill has the few largest containers at that very moment. The others are as last reported.
static Bytes usedAtKill(const Snapshot& snapshot, const Pod& pod, const Kill& kill) {
  ByName<Bytes> byCgroup;
  if (const PodCgroups* cgroups = snapshot.cgroupsOf(pod)) {
    for (const CgroupReport* container : cgroups->containers)
      byCgroup[container->path.string()] = container->usage.memory.value_or(Bytes());
  }
  for (const MemoryUser& user : kill.largest) {
    const bool isOwn = (user.ns == pod.ns && user.pod == pod.name) || byCgroup.contains(user.cgroup);
    if (isOwn) byCgroup[user.cgroup] = user.used;
  }
  Bytes used;
  for (const auto& entry : byCgroup) used += entry.second;
  // A process may have taken its memory within the last second.
  return pod.uid == kill.podUid ? std::max(used, kill.processMemory.value_or(Bytes())) : used;
}

std::optional<AboveRequest> furthestAboveRequest(const Snapshot& snapshot, const Kill& kill) {
  if (kill.kind != KillKind::Oom || kill.scope != KillScope::Node) return std::nullopt;
  std::optional<AboveRequest> furthest;
  const auto consider = [&](AboveRequest it) {
    if (it.used - it.request > (furthest ? furthest->used - furthest->request : Bytes())) furthest = std::move(it);
  };
  for (const Pod* pod : snapshot.podsOn(kill.node)) {
    if (!pod->finished())
      consider({"Pod/" + pod->key(), usedAtKill(snapshot, *pod, kill),
                Bytes(amountIn(pod->effective->requests, kMemory).value)});
  }
  for (const MemoryUser& user : kill.largest) {
    if (user.pod.empty() && !contains(user.cgroup, "kubepods")) consider({user.cgroup, user.used});
  }
  if (kill.podUid.empty() && !kill.cgroup.empty() && kill.processMemory) consider({kill.cgroup, *kill.processMemory});
  return furthest;
}

}  // namespace allot
