#include "core/findings/check.h"

#include <fmt/core.h>

namespace allot {

void CheckOutput::dependsOn(const Snapshot& snapshot, std::string_view kind) {
  gaps.note(kind, snapshot.kindNamed(kind).health);
}

void CheckOutput::dependsOnCurrentPods(const Snapshot& snapshot) {
  gaps.note("Node", snapshot.nodeHealth);
  gaps.note("Pod", snapshot.podHealth);
}

Duration unlessFromFiles(const Snapshot& snapshot, Duration timeout) {
  return snapshot.origin == Origin::Files ? Duration() : timeout;
}

bool lacksRequest(const EffectiveRequests& pod, const Container& container, std::string_view resource) {
  return amountIn(pod.hasPodResources ? pod.requests : container.requests, resource) == Amount();
}

std::string runtimeSizingAdvice(std::string_view resource) {
  const bool cpu = resource == kCpu;
  return fmt::format(
      "A container sees the node's {}, not its limit: if its runtime sizes itself from that, hand it limits.{} through "
      "the Downward API (resourceFieldRef), or have it read {} in /sys/fs/cgroup.",
      cpu ? "cores" : "memory", resource,
      cpu ? "cpu.max (v1: cpu.cfs_quota_us)" : "memory.max (v1: memory.limit_in_bytes)");
}

}  // namespace allot
