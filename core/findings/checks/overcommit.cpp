// cpu-overcommit and memory-overcommit: the limits on a node add up to more than its capacity.

#include <fmt/core.h>

#include "core/accounting/nodes.h"
#include "core/findings/check.h"
#include "core/findings/victims.h"

namespace allot {
namespace {

bool isOvercommitted(const NodeView& node, std::string_view resource) {
  return lookup(node.resources, resource)->overcommit().value_or(0) > 1;
}

/// What the findings for CPU and for memory have in common.
Finding describeOvercommit(const NodeView& node, std::string_view resource) {
  const Figures& figures = *lookup(node.resources, resource);
  Finding finding{.type = fmt::format("{}-overcommit", resource),
                  .subject = nodeSubject(node.name),
                  .message = fmt::format("{} limits add up to {}, {} of the node's {}",
                                         resource == kCpu ? "CPU" : "Memory", display(resource, *figures.limits),
                                         percent(*figures.overcommit()), display(resource, *figures.capacity)),
                  .evidence = {{"limits", figures.limits},
                               {"capacity", figures.capacity},
                               {"allocatable", figures.allocatable},
                               {"overcommit", *figures.overcommit()},
                               {"unbounded", Amount(figures.unbounded)}}};
  if (const auto ratio = figures.overcommitOfAllocatable()) {
    finding.evidence["overcommitOfAllocatable"] = *ratio;
    if (figures.allocatable != figures.capacity) {
      finding.message += fmt::format(" ({} of allocatable)", percent(*ratio));
    }
  }
  if (figures.unbounded > 0) {
    finding.message += fmt::format(", besides {} without a limit",
                                   counted(figures.unbounded, node.isPlainHost() ? "cgroup" : "container"));
  }
  return finding;
}

Finding describeCpu(const NodeView& node) {
  Finding finding = describeOvercommit(node, kCpu);
  finding.severity = Severity::Info;
  finding.advice =
      "Nothing is killed for CPU. When all are busy each gets its share by weight, which can be less than its limit.";
  return finding;
}

Finding describeMemory(const Snapshot& snapshot, const NodeView& node) {
  Finding finding = describeOvercommit(node, kMemory);
  finding.severity = Severity::Warning;
  if (node.isPlainHost()) {
    finding.advice =
        "If they use their limits together, something is killed. Lower the limits, or move work off this host.";
    return finding;
  }
  const Victims victims = firstVictims(snapshot, node.name, *lookup(node.resources, kMemory)->capacity);
  finding.message += fmt::format(". The kernel would kill first: {}", join(victims.kernel, ", "));
  if (!victims.kubelet.empty()) {
    finding.message += fmt::format(". The kubelet would evict first: {}", join(victims.kubelet, ", "));
  }
  finding.advice = "Bring memory limits closer to requests, and make the pods that must survive Guaranteed.";
  finding.evidence["kernelFirst"] = victims.kernel;
  finding.evidence["kubeletFirst"] = victims.kubelet;
  return finding;
}

}  // namespace

void checkOvercommit(const CheckInput& input, CheckOutput& output) {
  for (const NodeView& node : nodesOf(input.snapshot)) {
    if (node.isPlainHost() && node.stale) continue;  // Only its agent knows a plain host's limits.
    if (isOvercommitted(node, kCpu)) output.findings.push_back(describeCpu(node));
    if (isOvercommitted(node, kMemory)) output.findings.push_back(describeMemory(input.snapshot, node));
  }
}

}  // namespace allot
