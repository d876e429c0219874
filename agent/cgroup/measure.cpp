#include "agent/cgroup/measure.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "agent/cgroup/contention.h"
#include "agent/cgroup/overcommit.h"

namespace allot::cgroup {
namespace {

CgroupReport describe(const Cgroup& cgroup) {
  return {.path = cgroup.path,
          .kind = cgroup.identity.kind,
          .podUid = cgroup.identity.podUid,
          .containerId = cgroup.identity.containerId,
          .ns = cgroup.names.ns,
          .pod = cgroup.names.pod,
          .container = cgroup.names.container,
          .enforced = cgroup.enforced};
}

bool hasMinimalSettings(const Enforced& enforced) {
  constexpr int64_t kMinShares = 2;
  constexpr int64_t kMinWeight = 1;
  return enforced.cpuShares.value_or(kMinShares) <= kMinShares &&
         enforced.cpuWeight.value_or(kMinWeight) <= kMinWeight && !enforced.cpuLimit && !enforced.memoryLimit;
}

/// A pause container's path looks like any other container's. It is recognised by having the least CPU weight, no
/// limit, and no log file although another container of its pod has one.
void markSandboxes(std::vector<CgroupReport>& cgroups) {
  std::set<std::string_view> podsWithLogs;
  for (const auto& cgroup : cgroups) {
    if (!cgroup.container.empty()) podsWithLogs.insert(cgroup.podUid);
  }
  for (auto& cgroup : cgroups) {
    if (cgroup.kind == CgroupKind::Container && cgroup.container.empty() && hasMinimalSettings(cgroup.enforced) &&
        podsWithLogs.contains(cgroup.podUid)) {
      cgroup.kind = CgroupKind::Sandbox;
    }
  }
}

/// On older v2 kernels the root has no counters of its own. The node's usage is then the sum of the top-level cgroups.
void addTopLevel(Measurement& measurement) {
  Usage total;
  for (const auto& cgroup : measurement.cgroups) {
    if (cgroup.gone || parentOf(cgroup.path) != "/") continue;
    addKnown(total.cpu, cgroup.usage.cpu);
    addKnown(total.memory, cgroup.usage.memory);
  }
  if (!measurement.usage.cpu) measurement.usage.cpu = total.cpu;
  if (!measurement.usage.memory) measurement.usage.memory = total.memory;
}

/// If the tree is only a part of the host's, its root's quota and cpuset may leave it less than the host's capacity.
Millicores usableCpuOf(const Cgroup& root, Millicores capacity) {
  if (const auto cores = static_cast<int64_t>(root.reader.cores().count()); cores > 0) {
    capacity = std::min(capacity, Millicores(1000 * cores));
  }
  return std::min(capacity, root.enforced.cpuLimit.value_or(capacity));
}

}  // namespace

Measurement measure(Tree& tree, Moment moment, Duration interval) {
  const Bytes pageSize(sysconf(_SC_PAGESIZE));
  Measurement measurement{.interval = interval,
                          .hierarchy = tree.mounts().hierarchy(),
                          .cpuCapacity = Millicores(1000 * sysconf(_SC_NPROCESSORS_ONLN)),
                          .memoryCapacity = Bytes(sysconf(_SC_PHYS_PAGES) * pageSize.value),
                          .pageSize = pageSize};
  tree.findNames();
  auto& reports = measurement.cgroups;
  reports.reserve(tree.live().size());
  std::vector<CoreSet> cores;
  for (auto& [path, cgroup] : tree.live()) {
    if (cgroup.nested()) continue;
    cgroup.reader.open();
    cgroup.enforced = cgroup.reader.enforced();
    const auto counters = cgroup.reader.oomCounters();
    CgroupReport report = describe(cgroup);
    cgroup.trace.closeInterval(cgroup.reader.stalls(cgroup.enforced.cpuLimit.has_value()), moment, report);
    if (counters) report.oomKills = counters->kills;
    if (path == "/") {
      measurement.usage = report.usage;
      measurement.pressure = report.pressure;
      measurement.covered = report.covered;
      continue;
    }
    reports.push_back(std::move(report));
    cores.push_back(cgroup.reader.cores());
  }
  for (Cgroup& cgroup : tree.departed()) {
    if (cgroup.reported) continue;
    cgroup.reported = true;
    if (!cgroup.trace.begun()) continue;
    CgroupReport& report = reports.emplace_back(describe(cgroup));
    cgroup.trace.closeInterval({}, moment, report);
    report.gone = true;
    cores.emplace_back();
  }
  markSandboxes(reports);
  predictContention(reports, cores, usableCpuOf(*tree.find("/"), measurement.cpuCapacity));
  sumLimits(measurement);
  addTopLevel(measurement);
  return measurement;
}

}  // namespace allot::cgroup
