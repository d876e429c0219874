#include "aggregator/recording/kills.h"

#include <algorithm>

#include "aggregator/store/records/kills.h"
#include "core/accounting/pods.h"
#include "core/contention/above_request.h"
#include "shared/base/error.h"

namespace allot {
namespace {

using history::StoredKill;

constexpr std::string_view kPodStatus = "pod-status";
constexpr int64_t kKilledExitCode = 137;
/// How far pod status may date a container's end from its kill.
constexpr Duration kSameMoment = 10s;

bool hasSource(const Kill& kill, std::string_view source) { return std::ranges::count(kill.sources, source) > 0; }

std::optional<Bytes> memoryLimitOf(const Pod& pod, std::string_view name) {
  for (const Container& container : pod.effective->containers) {
    const Amount limit = amountIn(container.limits, kMemory);
    if (container.name == name && limit > Amount()) return Bytes(limit.value);
  }
  return std::nullopt;
}

void addNames(Kill& kill, const Pod& pod) {
  kill.podUid = pod.uid.empty() ? kill.podUid : pod.uid;
  kill.ns = pod.ns;
  kill.pod = pod.name;
  if (kill.container.empty()) kill.container = pod.containerWithId(kill.containerId);
  if (kill.container.empty() && pod.effective->containers.size() == 1)
    kill.container = pod.effective->containers.front().name;
  // The pod's cgroup, which also holds the pause container, reaches a lone container's limit first.
  const auto own = memoryLimitOf(pod, kill.container);
  if (kill.scope == KillScope::Parent && own && kill.limit && std::abs((*own - *kill.limit).value) < 65536)
    kill.scope = KillScope::Own;
}

/// A kill whose container had gone before its counter was read is known only by its pod and time.
bool isSame(const Kill& fromAgent, const Kill& fromStatus) {
  if (fromAgent.kind != KillKind::Oom || fromStatus.kind != KillKind::Oom) return false;
  if (!fromAgent.containerId.empty()) return fromAgent.containerId == fromStatus.containerId;
  return std::chrono::abs(fromAgent.time - fromStatus.time) <= kSameMoment;
}

Kill merged(Kill fromAgent, const Kill& fromStatus) {
  fromAgent.ns = fromStatus.ns;
  fromAgent.pod = fromStatus.pod;
  fromAgent.container = fromStatus.container;
  fromAgent.containerId = fromStatus.containerId;
  if (fromAgent.scope == KillScope::Parent && fromAgent.limit == fromStatus.limit) fromAgent.scope = KillScope::Own;
  fromAgent.sources.emplace_back(kPodStatus);
  return fromAgent;
}

void recordTermination(history::Database& db, const Pod& pod, const std::string& container, const Termination& end,
                       bool hasAgent, Time present) {
  Kill kill{.time = end.finished.value_or(present),
            .node = pod.node,
            .podUid = pod.uid,
            .containerId = end.containerId,
            .ns = pod.ns,
            .pod = pod.name,
            .container = container,
            .limit = memoryLimitOf(pod, container),
            .inferred = true,
            .sources = {std::string(kPodStatus)}};
  kill.id = "status-" + (end.containerId.empty()
                             ? fmt::format("{}-{}-{}", pod.key(), container, formatTime(end.finished.value_or(Time())))
                             : end.containerId);
  if (!kill.limit)
    kill.scope = amountIn(pod.effective->podLimits, kMemory) > Amount() ? KillScope::Parent : KillScope::Node;
  if (history::hasKill(db, kill.node, kill.id)) return;

  std::vector<StoredKill> known = pod.uid.empty() ? std::vector<StoredKill>() : history::killsOfPod(db, pod.uid);
  std::erase_if(known, [&](const StoredKill& stored) { return !stored.agentId || !isSame(stored.kill, kill); });
  if (std::ranges::any_of(known, [](const StoredKill& stored) { return hasSource(stored.kill, kPodStatus); })) return;
  if (!known.empty()) {
    StoredKill& nearest = *std::ranges::min_element(
        known, {}, [&](const StoredKill& s) { return std::chrono::abs(s.kill.time - kill.time); });
    nearest.kill = merged(nearest.kill, kill);
    return history::saveKill(db, nearest);
  }
  // On v1 a runtime also marks the siblings of a victim as OOMKilled, and says so whenever they end.
  if (hasAgent && (pod.terminating || end.exitCode != kKilledExitCode)) return;
  history::saveKill(db, {.kill = std::move(kill)});
}

void recordEviction(history::Database& db, const Pod& pod, Time time) {
  const Kill kill{.id = "eviction-" + (pod.uid.empty() ? pod.key() : pod.uid),
                  .kind = KillKind::Eviction,
                  .time = time,
                  .node = pod.node,
                  .podUid = pod.uid,
                  .ns = pod.ns,
                  .pod = pod.name,
                  .scope = pod.eviction->overOwnLimit ? KillScope::Own : KillScope::Node,
                  .sources = {std::string(kPodStatus)},
                  .message = pod.eviction->message};
  if (!history::hasKill(db, kill.node, kill.id)) history::saveKill(db, {.kill = kill});
}

}  // namespace

void recordAgentKill(history::Database& db, const Snapshot& snapshot, Kill kill) {
  if (history::hasKill(db, kill.node, kill.id)) return;
  ByName<const Pod*> pods;
  for (const Pod* pod : snapshot.podsOn(kill.node)) pods[pod->cgroupUid] = pod;
  pods.erase("");
  if (const auto* pod = lookup(pods, kill.podUid)) {
    // The kernel kills a sandbox under the sandbox's own ID, which pod status never has.
    if (kill.container.empty() && runsInSandbox(snapshot, **pod)) kill.containerId.clear();
    addNames(kill, **pod);
  }

  kill.furthestAboveRequest = furthestAboveRequest(snapshot, kill);
  StoredKill record{.kill = kill, .agentId = kill.id};
  for (const StoredKill& stored :
       kill.podUid.empty() ? std::vector<StoredKill>() : history::killsOfPod(db, kill.podUid)) {
    if (stored.agentId || !isSame(kill, stored.kill)) continue;
    record.sequence = stored.sequence;
    record.kill = merged(kill, stored.kill);
    record.kill.id = stored.kill.id;
    break;
  }
  history::saveKill(db, record);
}

void recordStatusKills(history::Database& db, const Pod& pod, bool hasAgent, Time oldest, Time present) {
  for (const ContainerStatus& status : pod.statuses) {
    for (const auto* end : {&status.last, &status.terminated}) {
      if (*end && (*end)->reason == "OOMKilled" && (*end)->finished.value_or(present) >= oldest) {
        recordTermination(db, pod, status.name, **end, hasAgent, present);
      }
    }
  }
  if (pod.eviction && pod.eviction->time.value_or(present) >= oldest)
    recordEviction(db, pod, pod.eviction->time.value_or(present));
}

}  // namespace allot
