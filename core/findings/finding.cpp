#include "core/findings/finding.h"

#include <algorithm>
#include <array>

#include "shared/base/error.h"

namespace allot {

static constexpr std::array<std::string_view, 3> kSeverities{"info", "warning", "critical"};

std::string_view nameOf(Severity severity) { return kSeverities.at(static_cast<size_t>(severity)); }

Severity parseSeverity(std::string_view name) {
  const auto* found = std::ranges::find(kSeverities, name);
  if (found == kSeverities.end()) refuse("{} must be info, warning or critical", quote(name));
  return static_cast<Severity>(found - kSeverities.begin());
}

Subject subjectOf(const Pod& pod, std::string container) {
  return {"Pod/" + pod.key(), pod.node, pod.ns, std::move(container)};
}
Subject nodeSubject(const std::string& node) { return {"Node/" + node, node}; }

std::string keyOf(std::string_view type, const Subject& subject) {
  return fmt::format("{} {} {}", type, subject.object, subject.container);
}

std::string sizingAdvice(std::string_view resource) {
  const bool cpu = resource == kCpu;
  return fmt::format(
      "A container sees the node's {}, not its limit: if its runtime sizes itself from that, hand it limits.{} through "
      "the Downward API (resourceFieldRef), or have it read {} in /sys/fs/cgroup.",
      cpu ? "cores" : "memory", resource,
      cpu ? "cpu.max (v1: cpu.cfs_quota_us)" : "memory.max (v1: memory.limit_in_bytes)");
}

std::vector<Finding> findAll(const CheckInput& input) {
  std::vector<Finding> findings;
  for (const auto check :
       {checkNodes, checkSpecs, checkCrashLoops, checkUsage, checkDrift, checkPolicies, checkDomains})
    check(input, findings);
  return findings;
}

}  // namespace allot
