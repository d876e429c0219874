#pragma once

#include "core/model/rules.h"

namespace allot {

/// A pod that no API server has seen. Its demand waits for the LimitRanges and RuntimeClasses that apply.
struct UnadmittedPod {
  Pod pod;
  PodResourceSpec ask;
  std::string runtimeClass;
};

/// The pod as the API server would admit it. Adds to `objections` why it would refuse it.
Pod admit(UnadmittedPod draft, const Rules& rules, std::vector<std::string>& objections);

struct Workload {
  std::string ns;
  Owner identity;
  struct Task {
    std::string name;  ///< Only a Volcano Job has several.
    UnadmittedPod draft;
    int64_t replicas = 1;
    std::optional<int64_t> minAvailable;
  };
  std::vector<Task> tasks;
  Selector selector;
  bool gang = false;
  std::optional<int64_t> minAvailable;
  std::string manager;    ///< The field manager of `replicas`.
  bool inactive = false;  ///< In a dump: another workload owns it, or it isn't running.
};

/// What the DaemonSet controller adds to a template.
ConstraintsPtr withDaemonTolerations(const Constraints& constraints);

bool runsDaemon(const Constraints& constraints, const Node& node);

}  // namespace allot
