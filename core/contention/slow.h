#pragma once

#include "core/contention/loss.h"
#include "core/history/points.h"

namespace allot {

struct Neighbour {
  std::string name;               ///< As `Rival::name`.
  double share = 0;               ///< Of the blame.
  double used = 0;                ///< Its mean while the victim waited.
  std::optional<Amount> request;  ///< Of a pod, for CPU or memory.

  std::optional<bool> isAboveRequest() const {
    return request ? std::optional(used > static_cast<double>(request->value)) : std::nullopt;
  }
};

/// The time that one container lost to one cause, over all its pods.
struct Slowdown {
  std::string container;  ///< Or the path of a cgroup that is no container.
  Cause cause = Cause::Neighbours;
  Duration lost{};  ///< Without `isMeasured`, for how long the cause was suspected.
  bool isMeasured = true;
  Duration measured{};  ///< For how long the container was measured.
  Time first, last;
  std::vector<Neighbour> neighbours;  ///< The most to blame first.

  // These are of the intervals in which it lost time.
  double waitingShare = 0;
  Millicores cpuUsed, nodeCpu;
  Bytes memoryPeak;
  std::optional<Millicores> cpuLimit, cpuRequest;
  std::optional<Bytes> memoryLimit;
  bool isPod = false;
};

struct SlowAnswer {
  std::vector<Slowdown> slowdowns;  ///< Those that were measured first, and of those the longest.
  Duration measured{};
  std::vector<Cause> unknown;  ///< For a part of the time, the kernel didn't say how much these took.
  Notices notices;
};

/// `question` names a pod, a workload or a cgroup.
SlowAnswer explainSlowness(const history::SeriesReader& reader, const history::Question& question);

struct Remedy {
  std::string text;
  std::optional<Millicores> cpu;  ///< What it would then get.
};
/// It names a neighbour only if `slowdown` has some.
Remedy remedyFor(const Slowdown& it);

}  // namespace allot
