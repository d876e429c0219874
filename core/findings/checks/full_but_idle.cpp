// full-but-idle: most of a node is requested, and little of it is used.

#include <fmt/core.h>

#include "core/accounting/nodes.h"
#include "core/findings/check.h"

namespace allot {
namespace {

constexpr std::string_view kFullButIdle = "full-but-idle";

/// Shares of a node's allocatable.
struct IdleThresholds {
  double minRequested;
  double maxUsed;
};
constexpr IdleThresholds kIdleToOpen{.minRequested = 0.85, .maxUsed = 0.35};
constexpr IdleThresholds kIdleToStayOpen{.minRequested = 0.8, .maxUsed = 0.5};

std::vector<std::string_view> fullButIdleResources(const NodeView& node, IdleThresholds thresholds) {
  std::vector<std::string_view> resources;
  for (const std::string_view resource : {kCpu, kMemory}) {
    const Figures& figures = *lookup(node.resources, resource);
    const Amount allocatable = figures.allocatable.value_or(Amount());
    if (!figures.used || !figures.requested || allocatable <= Amount()) continue;
    const bool full = *figures.requested / allocatable >= thresholds.minRequested;
    const bool idle = *figures.used / allocatable <= thresholds.maxUsed;
    if (full && idle) resources.push_back(resource);
  }
  return resources;
}

Finding describe(const Snapshot& snapshot, const NodeView& node, const std::vector<std::string_view>& resources) {
  Finding finding{.type = std::string(kFullButIdle),
                  .severity = Severity::Warning,
                  .subject = nodeSubject(node.name),
                  .advice =
                      "The scheduler goes by requests, so pods stay Pending beside idle room. Lower the requests of "
                      "the pods that use least of them: allot pods --node " +
                      node.name,
                  .observed = node.source == UsageSource::Agent ? node.observation->seen() : snapshot.metrics->time,
                  .timeout = kTwoReports};
  std::vector<std::string> parts;
  for (const std::string_view resource : resources) {
    const Figures& figures = *lookup(node.resources, resource);
    parts.push_back(fmt::format("{} of its {} is requested and {} used",
                                percent(*figures.requested / *figures.allocatable), resource,
                                percent(*figures.used / *figures.allocatable)));
    finding.evidence[fmt::format("{}Requested", resource)] = figures.requested;
    finding.evidence[fmt::format("{}Used", resource)] = figures.used;
    finding.evidence[fmt::format("{}Allocatable", resource)] = figures.allocatable;
  }
  finding.message = "The node is full by requests but idle by use: " + join(parts, "; ");
  return finding;
}

}  // namespace

void checkFullButIdle(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  output.dependsOnCurrentPods(snapshot);
  for (const auto& entry : snapshot.nodes()) {
    const NodeView node = nodeViewOf(snapshot, entry.first);
    const bool open = input.isOpen(kFullButIdle, nodeSubject(node.name));
    const auto resources = fullButIdleResources(node, open ? kIdleToStayOpen : kIdleToOpen);
    if (!resources.empty()) output.findings.push_back(describe(snapshot, node, resources));
  }
}

}  // namespace allot
