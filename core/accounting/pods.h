#pragma once

#include "core/accounting/summary.h"
#include "core/model/snapshot.h"

namespace allot {

enum class UsageSource {
  None,
  Agent,
  MetricsApi,  ///< metrics.k8s.io
  Stale,       ///< There is no usage, because the node's agent has stopped reporting.
};

struct MeasuredUsage {
  Usage usage;
  UsageSource source = UsageSource::None;
};

/// Usage comes from the node's agent while that reports, and otherwise from metrics.k8s.io. Where neither has it, it is
/// unknown, and never zero.
MeasuredUsage usageOf(const Snapshot& snapshot, const Pod& pod);
MeasuredUsage usageOfNode(const Snapshot& snapshot, std::string_view node);

/// Whether the node's agent shows the pod to be in a sandbox. Its containers' use is then unknown.
bool runsInSandbox(const Snapshot& snapshot, const Pod& pod);

ResourceSummary summaryOf(const Pod& pod, const Usage& usage);

struct ContainerView {
  const Container* container = nullptr;
  const ContainerStatus* status = nullptr;  ///< May be null, as may `cgroup`.
  const CgroupReport* cgroup = nullptr;
  ResourceSummary resources;
};
std::vector<ContainerView> containersOf(const Snapshot& snapshot, const Pod& pod);

/// The unfinished pods of one namespace or workload.
struct PodGroup {
  std::string ns;
  Owner owner;  ///< Empty for a namespace.
  int64_t pods = 0;
  int64_t pending = 0;     ///< The pods that have no node.
  int64_t unmeasured = 0;  ///< The pods that have a node, but whose use is not known and so not in `used`.
  ResourceSummary resources = emptySummary();
  Amounts measuredRequests;  ///< The CPU and memory that the pods in `used` request.
};
std::vector<PodGroup> byNamespace(const Snapshot& snapshot, const std::vector<const Pod*>& pods);
std::vector<PodGroup> byWorkload(const Snapshot& snapshot, const std::vector<const Pod*>& pods);

}  // namespace allot
