#include "core/accounting/nodes.h"

#include "core/findings/finding.h"
#include "core/findings/victims.h"
#include "shared/base/error.h"

namespace allot {
namespace {

void checkOvercommit(const CheckInput& input, const NodeView& node, std::string_view resource,
                     std::vector<Finding>& findings) {
  const Figures& figures = *lookup(node.resources, resource);
  if (figures.overcommit() <= 1.0 || (node.node == nullptr && node.stale)) return;
  Finding finding{.type = fmt::format("{}-overcommit", resource),
                  .subject = nodeSubject(node.name),
                  .message = fmt::format("{} limits add up to {}, {} of the node's {}",
                                         resource == kCpu ? "CPU" : "Memory", display(resource, *figures.limits),
                                         percent(*figures.overcommit()), display(resource, *figures.capacity)),
                  .advice =
                      "Nothing is killed for CPU. When all are busy each gets its share by weight, which can be less "
                      "than its limit.",
                  .evidence = {{"limits", figures.limits},
                               {"capacity", figures.capacity},
                               {"allocatable", figures.allocatable},
                               {"overcommit", *figures.overcommit()},
                               {"unbounded", Amount(figures.unbounded)}}};
  if (const auto ratio = figures.overcommitOfAllocatable()) {
    finding.evidence["overcommitOfAllocatable"] = *ratio;
    if (figures.allocatable != figures.capacity)
      finding.message += fmt::format(" ({} of allocatable)", percent(*ratio));
  }
  if (figures.unbounded > 0) {
    finding.message += fmt::format(", besides {} without a limit",
                                   counted(figures.unbounded, node.node == nullptr ? "cgroup" : "container"));
  }
  if (resource == kMemory) {
    finding.severity = Severity::Warning;
    finding.advice =
        "If they use their limits together, something is killed. Lower the limits, or move work off this host.";
  }
  if (resource == kMemory && node.node != nullptr) {
    const Victims victims = firstVictims(input.snapshot, node.name, *figures.capacity);
    finding.message += fmt::format(". The kernel would kill first: {}", join(victims.kernel, ", "));
    if (!victims.kubelet.empty())
      finding.message += fmt::format(". The kubelet would evict first: {}", join(victims.kubelet, ", "));
    finding.advice = "Bring memory limits closer to requests, and make the pods that must survive Guaranteed.";
    finding.evidence["kernelFirst"] = victims.kernel;
    finding.evidence["kubeletFirst"] = victims.kubelet;
  }
  findings.push_back(std::move(finding));
}

void checkIdle(const CheckInput& input, const NodeView& node, std::vector<Finding>& findings) {
  Finding finding{
      .type = "full-but-idle",
      .severity = Severity::Warning,
      .subject = nodeSubject(node.name),
      .advice =
          "The scheduler goes by requests, so pods stay Pending beside idle room. Lower the requests of "
          "the pods that use least of them: allot pods --node " +
          node.name,
      .observed = node.source == UsageSource::Agent ? node.observation->seen() : input.snapshot.metrics->time,
      .timeout = kTwoReports};
  const double full = input.threshold(finding.type, finding.subject, 0.85, 0.8);
  const double idle = input.threshold(finding.type, finding.subject, 0.35, 0.5);
  std::vector<std::string> parts;
  for (const auto resource : {kCpu, kMemory}) {
    const Figures& figures = *lookup(node.resources, resource);
    if (!figures.used || !figures.requested || figures.allocatable <= Amount()) continue;
    const double requested = *figures.requested / *figures.allocatable, used = *figures.used / *figures.allocatable;
    if (requested < full || used > idle) continue;
    parts.push_back(fmt::format("{} of its {} is requested and {} used", percent(requested), resource, percent(used)));
    finding.evidence[fmt::format("{}Requested", resource)] = figures.requested;
    finding.evidence[fmt::format("{}Used", resource)] = figures.used;
    finding.evidence[fmt::format("{}Allocatable", resource)] = figures.allocatable;
  }
  finding.message = "The node is full by requests but idle by use: " + join(parts, "; ");
  if (!parts.empty()) findings.push_back(std::move(finding));
}

}  // namespace

void checkNodes(const CheckInput& input, std::vector<Finding>& findings) {
  for (const NodeView& node : nodesOf(input.snapshot)) {
    checkOvercommit(input, node, kCpu, findings);
    checkOvercommit(input, node, kMemory, findings);
    checkIdle(input, node, findings);
    if (!node.stale) continue;
    const std::string since = formatTime(floorTo(node.observation->seen(), 1s));
    findings.push_back(
        {.type = "agent-silent",
         .severity = Severity::Warning,
         .subject = nodeSubject(node.name),
         .message = "Its agent has not reported since " + since,
         .advice =
             "Check that allot-agent runs there and reaches this aggregator. It sends what it has kept once it does.",
         .evidence = {{"lastReport", since}},
         .observed = input.snapshot.time,
         .timeout = 15s});
  }
}

}  // namespace allot
