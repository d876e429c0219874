#pragma once

#include <map>
#include <memory>

#include "core/model/pod.h"
#include "shared/model/report.h"

namespace allot {

struct PodCgroups {
  const CgroupReport* pod = nullptr;
  std::vector<const CgroupReport*>
      containers;  ///< Without a sandbox's placeholders, which enforce and measure nothing.
  bool hasPlaceholders = false;
  bool lostContainer = false;  ///< A container that had its own cgroup ended during the interval.

  /// The pod's cgroup and whatever the runtime has put outside it.
  Usage usage() const;
  /// The cgroup in which `container` of `owner` runs now, or null.
  const CgroupReport* find(const Pod& owner, std::string_view container) const;
};

/// By the UID in the path, without cgroups that are gone. It points into the measurement.
using CgroupsByPod = std::map<std::string_view, PodCgroups>;
CgroupsByPod groupByPod(const Measurement& measurement);

/// An agent may go on reporting for this long after its Node was deleted. One that reports later is on a plain host.
constexpr Duration kAgentOutlivesNode = 10min;

/// An agent's measurement, indexed by pod.
class Observation {
 public:
  /// `taken` is by the agent's clock, `seen` the same moment by ours.
  Observation(Measurement measurement, Time taken, Time seen);
  Observation(Observation&&) = delete;

  const Measurement& measurement() const { return measurement_; }
  Time taken() const { return taken_; }
  Time seen() const { return seen_; }
  /// Three reports in a row have not come.
  bool staleAt(Time time) const;
  const CgroupsByPod& pods() const { return pods_; }
  /// Whether the pod's containers run where the host's kernel can't tell them apart, as under gVisor and Kata.
  bool runsInSandbox(const Pod& pod) const;

 private:
  Measurement measurement_;
  Time taken_, seen_;
  CgroupsByPod pods_;
};

/// What metrics.k8s.io says.
struct ClusterMetrics {
  Time time;
  ByName<Usage> nodes;
  ByName<ByName<Usage>> pods;  ///< By namespace/name, then by container.
};

void addUsage(Usage& total, const Usage& part);

}  // namespace allot
