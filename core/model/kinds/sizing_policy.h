#pragma once

#include "core/model/kinds/schedule.h"

namespace allot {

/// How often use may pass a request, in exchange for less that is unused.
enum class Risk { Normal, Low, High };
constexpr std::array<std::string_view, 3> kRisks{"normal", "low", "high"};

struct SizingPolicy : Object {
  static constexpr std::string_view kKind = "SizingPolicy";

  struct Pause {
    Time since;
    std::string reason;
  };

  Selector selector;  ///< Of pods.
  bool applies = false;
  Risk risk = Risk::Normal;
  Duration window = 24h * 7;
  Duration minHistory = 24h;
  Amounts minAllowed, maxAllowed;  ///< Of a container's request.
  bool lowerMemoryLimits = false;
  double maxStep = 0.5;  ///< One step takes away at most this share of a figure, or gives that much back.
  int64_t podsAtOnce = 2;
  Duration settleFor = 10min;
  Duration pauseFor = 24h * 7;
  std::optional<Amount> memoryCeiling;  ///< Set where it may prevent kills.

  // These are from its status, by KIND/NAME.
  ByName<PodSize> targets;
  ByName<Pause> pauses;

  bool isPaused(const Owner& workload, Time time) const {
    const Pause* pause = lookup(pauses, keyOf(workload));
    return pause != nullptr && time < pause->since + pauseFor;
  }
  static std::string keyOf(const Owner& workload) { return workload.kind + "/" + workload.name; }
};

struct Vpa : Object {
  static constexpr std::string_view kKind = "VerticalPodAutoscaler";

  TargetRef target;
  bool onlyAdvises = false;  ///< Its `updateMode` is `Off`.
};

}  // namespace allot
