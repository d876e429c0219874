#pragma once

#include <mutex>

#include "core/model/observation.h"

namespace allot {

/// The latest measurement of each agent, and the latest answer of metrics.k8s.io. Thread-safe.
class UsageCache {
 public:
  using ObservationPtr = std::shared_ptr<const Observation>;

  /// Returns false, and keeps what it has, where the observation is older than the node's present one.
  bool observe(const std::string& node, ObservationPtr observation);
  void setMetrics(ClusterMetrics metrics);
  /// Forgets the node's agent, unless it has reported again since `last`.
  void forget(std::string_view node, const ObservationPtr& last);

  size_t agents();
  /// The longest of the agents' intervals.
  Duration reportInterval();
  ByName<ObservationPtr> observations();
  /// Null where the node has never reported.
  ObservationPtr observationOf(std::string_view node);
  std::shared_ptr<const ClusterMetrics> metrics();

 private:
  std::mutex mutex_;
  ByName<ObservationPtr> observations_;
  std::shared_ptr<const ClusterMetrics> metrics_ = std::make_shared<ClusterMetrics>();
};

}  // namespace allot
