#pragma once

#include <optional>
#include <vector>

#include "core/model/kinds/scheduler.h"
#include "core/model/snapshot.h"
#include "core/scheduler/framework/pod_to_place.h"

namespace allot {

/// How NodeResourcesFit scores a node, in place of all the scores of a profile.
enum class Strategy { LeastRequested, MostRequested };

/// The profiles of the snapshot's KubeSchedulerConfiguration, and the default profile for all other pods.
class Profiles {
 public:
  Profiles(const Snapshot& snapshot, std::optional<Strategy> strategy);

  const std::vector<SchedulerProfile>& all() const { return profiles_; }
  /// The default scheduler is taken to run even if the configuration is only that of a second one.
  bool has(std::string_view schedulerName) const;
  /// The position in `all` of the profile that serves the pod.
  size_t indexOf(const PodToPlace& pod) const;
  const SchedulerProfile& of(const PodToPlace& pod) const { return profiles_[indexOf(pod)]; }

  /// Notes what the configuration does with this pod that Allot doesn't model.
  void noteUnmodelled(const PodToPlace& pod, Gaps& gaps) const;
  /// Notes what could still find a node for a pod that fits nowhere.
  void noteUnmodelledPostFilters(const PodToPlace& pod, Gaps& gaps) const;

 private:
  static constexpr size_t kBuiltin = 0;

  std::vector<SchedulerProfile> profiles_;
  ByName<size_t> configured_;
  /// The scheduler names of enforced domains, whose pods are handed to the default scheduler.
  ByName<size_t> handedOver_;
  std::vector<SchedulerExtender> extenders_;
};

}  // namespace allot
