#pragma once

#include "core/model/constraints.h"
#include "core/model/object.h"
#include "core/model/requests.h"

// Kubernetes' own small kinds, each cut down to what Allot reads of it.
namespace allot {

struct DisruptionBudget : Object {
  static constexpr std::string_view kKind = "PodDisruptionBudget";
  std::optional<Selector> selector;
  std::string minAvailable;  ///< A number or a percentage, as is `maxUnavailable`.
  std::string maxUnavailable;
  std::optional<int64_t> allowed;  ///< From its status.
};

struct Namespace : Object {
  static constexpr std::string_view kKind = "Namespace";
  Labels labels;
};

struct LimitRange : Object {
  static constexpr std::string_view kKind = "LimitRange";
  Requirements defaults;  ///< For a container that states none.
};

struct ResourceQuota : Object {
  static constexpr std::string_view kKind = "ResourceQuota";
  Amounts hard;  ///< By "pods", "requests.NAME" or "limits.NAME".
  bool scoped = false;
};

struct RuntimeClass : Object {
  static constexpr std::string_view kKind = "RuntimeClass";
  Quantities overhead;
  Labels nodeSelector;
  std::vector<Toleration> tolerations;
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
