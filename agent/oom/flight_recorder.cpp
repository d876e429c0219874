#include "agent/oom/flight_recorder.h"

#include <algorithm>

namespace allot::oom {
namespace {

using cgroup::Cgroup;

constexpr size_t kLargestUsers = 5;

std::vector<MemorySample> minuteBefore(const Cgroup* cgroup, Time time) {
  if (cgroup == nullptr) return {};
  std::vector<MemorySample> samples = cgroup->trace.lastMinute();
  std::erase_if(samples, [&](const MemorySample& sample) { return sample.time > time || sample.time < time - 1min; });
  return samples;
}

/// Containers, and cgroups without children, so that no byte is listed twice.
std::vector<MemoryUser> largestUsers(const cgroup::Tree& tree, Time time) {
  std::vector<MemoryUser> users;
  const auto consider = [&](const Cgroup& cgroup) {
    const auto next = tree.live().upper_bound(cgroup.path + "/");
    const bool isParent = next != tree.live().end() && next->first.starts_with(cgroup.path + "/");
    if (cgroup.path == "/" || (isParent && cgroup.identity.kind != CgroupKind::Container)) return;
    const auto& samples = cgroup.trace.lastMinute();
    const auto last = std::find_if(samples.rbegin(), samples.rend(), [&](const auto& s) { return s.time <= time; });
    if (last == samples.rend() || last->time < time - 3s || last->used == Bytes()) return;
    users.push_back({cgroup.path, cgroup.names.ns, cgroup.names.pod, cgroup.names.container, last->used});
  };
  for (const auto& entry : tree.live()) consider(entry.second);
  for (const Cgroup& cgroup : tree.departed()) {
    if (cgroup.identity.kind != CgroupKind::Pod && *cgroup.departed >= time - 1s) consider(cgroup);
  }
  std::ranges::sort(users, std::greater(), &MemoryUser::used);
  users.resize(std::min(users.size(), kLargestUsers));
  return users;
}

}  // namespace

void addRecording(Kill& kill, const cgroup::Tree& tree) {
  kill.largest = largestUsers(tree, kill.time);
  if (kill.cgroup.empty()) return;
  const cgroup::Identity identity = cgroup::identify(kill.cgroup);
  if (!identity.owner.empty()) kill.cgroup = identity.owner;
  const Cgroup* victim = tree.find(kill.cgroup);
  cgroup::Names names = tree.namesOf(identity);
  if (victim != nullptr && names.container.empty() && !victim->names.pod.empty()) names = victim->names;
  kill.podUid = identity.podUid;
  kill.containerId = identity.containerId;
  kill.ns = names.ns;
  kill.pod = names.pod;
  kill.container = names.container;

  // A lone container and its pod have the same limit, and the pod, which also holds the pause container, gets there
  // first. To the operator that is the container's own limit.
  const bool sameLimit = victim != nullptr && kill.limit && victim->enforced.memoryLimit.get() == kill.limit;
  if (kill.scope == KillScope::Parent && (kill.limitCgroup == kill.cgroup || (sameLimit && !kill.podUid.empty()))) {
    kill.scope = KillScope::Own;
  }

  kill.memory = minuteBefore(victim, kill.time);
  // A container that was killed before its first sample gets its pod's samples.
  if (kill.memory.empty() && !kill.podUid.empty())
    kill.memory = minuteBefore(tree.find(parentOf(kill.cgroup)), kill.time);
}

}  // namespace allot::oom
