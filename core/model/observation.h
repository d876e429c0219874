#pragma once

#include <memory>

#include "core/model/pod.h"
#include "shared/model/report.h"

namespace allot {

struct PodCgroups {
  const CgroupReport* pod = nullptr;
  std::vector<const CgroupReport*> containers;

  /// The pod's cgroup and whatever the runtime has put outside it.
  Usage usage() const;
  /// The cgroup in which `container` of `owner` runs now, or null.
  const CgroupReport* find(const Pod& owner, std::string_view container) const;
};

/// By the UID in the path, without cgroups that are gone.
ByName<PodCgroups> groupByPod(const Measurement& measurement);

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
  const ByName<PodCgroups>& pods() const { return pods_; }

 private:
  Measurement measurement_;
  Time taken_, seen_;
  ByName<PodCgroups> pods_;
};

/// What metrics.k8s.io says.
struct ClusterMetrics {
  Time time;
  ByName<Usage> nodes;
  ByName<ByName<Usage>> pods;  ///< By namespace/name, then by container.
};

void addUsage(Usage& total, const Usage& part);

}  // namespace allot
