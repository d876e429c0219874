#include "agent/cgroup/measure.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "agent/cgroup/contention.h"
#include "agent/cgroup/overcommit.h"
#include "shared/model/empty_cgroups.h"

namespace allot::cgroup {
namespace {

constexpr double kContendedFrom = 0.05;

std::optional<int64_t> maskOf(const CoreSet& cores, Millicores capacity) {
  if (cores.none() || Millicores(1000 * static_cast<int64_t>(cores.count())) >= capacity) return std::nullopt;
  uint64_t mask = 0;
  for (size_t core = 0; core < cores.size(); ++core) mask |= uint64_t{cores[core]} << core % kBitsOfCoreMask;
  return static_cast<int64_t>(mask);
}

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

/// The paths of the cgroups that have a process, in themselves or further down.
std::set<std::string> populatedPaths(const Tree& tree) {
  std::set<std::string> paths;
  for (auto at = tree.live().rbegin(); at != tree.live().rend(); ++at) {  // Descendants come first.
    if (paths.contains(at->first) || at->second.reader.hasProcesses()) paths.insert({at->first, parentOf(at->first)});
  }
  return paths;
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
  const std::set<std::string> populated = populatedPaths(tree);
  for (auto& [path, cgroup] : tree.live()) {
    if (cgroup.nested()) continue;
    cgroup.reader.open();
    cgroup.enforced = cgroup.reader.enforced();
    const auto counters = cgroup.reader.oomCounters();
    CgroupReport report = describe(cgroup);
    const bool isContended = measurement.pressure.cpu.value_or(1) >= kContendedFrom;  // The root comes first.
    cgroup.trace.closeInterval(cgroup.reader.stalls(cgroup.enforced.cpuLimit.has_value(), isContended), moment, report);
    if (counters) report.oomKills = counters->kills;
    report.populated = populated.contains(path);
    if (path == "/") {
      measurement.usage = report.usage;
      measurement.pressure = report.pressure;
      measurement.activity = report.activity;
      measurement.covered = report.covered;
      continue;
    }
    cores.push_back(cgroup.reader.cores());
    report.coreMask = maskOf(cores.back(), measurement.cpuCapacity);
    reports.push_back(std::move(report));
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
  clearPlaceholders(reports);
  predictContention(reports, cores, usableCpuOf(*tree.find("/"), measurement.cpuCapacity));
  sumLimits(measurement);
  addTopLevel(measurement);
  return measurement;
}

}  // namespace allot::cgroup
