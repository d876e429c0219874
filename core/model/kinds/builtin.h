#pragma once

#include "core/model/acceptance.h"
#include "core/model/constraints.h"
#include "core/model/object.h"
#include "core/model/requests.h"
#include "shared/base/boxed.h"

// Kubernetes' own small kinds, each cut down to what Allot reads of it.
namespace allot {

struct DisruptionBudget : Object {
  static constexpr std::string_view kKind = "PodDisruptionBudget";
  std::optional<Selector> selector;
  std::string minAvailable;  ///< A number or a percentage, as is `maxUnavailable`.
  std::string maxUnavailable;
  bool alwaysAllowsUnready = false;  ///< Its `unhealthyPodEvictionPolicy` is `AlwaysAllow`.

  /// What the disruption controller has worked out. A budget in a manifest has none of it.
  std::optional<int64_t> allowed, currentHealthy, desiredHealthy;
  std::vector<std::string> disruptedPods;
};

struct Namespace : Object {
  static constexpr std::string_view kKind = "Namespace";
  Labels labels;
  bool terminating = false;
  Boxed<AcceptedTypes> accepted;
};

/// Events are never watched. A snapshot has only those that were in its files.
struct PodEvent : Object {
  static constexpr std::string_view kKind = "Event";
  std::string pod;  ///< Empty where it is about something else.
  std::string source;
  std::string reason;
  std::string message;
  std::optional<Time> time;
};

}  // namespace allot
