#include <fmt/core.h>

#include <cmath>

#include "core/contention/slow.h"

namespace allot {
namespace {

Millicores roundedCpu(double millicores) { return Millicores(10 * std::llround(std::ceil(millicores / 10))); }

/// What it would use if it never waited. Of one that hardly ran, that is a guess, so it counts as one busy thread.
Millicores demandOf(const Slowdown& it) {
  constexpr double kStarved = 0.9, kOneCore = 1000;
  const auto used = static_cast<double>(it.cpuUsed.value);
  const double demand = used / std::max(1 - it.waitingShare, 0.01);
  const double likely =
      it.waitingShare > kStarved ? std::min(demand, std::max(kOneCore, used / (1 - kStarved))) : demand;
  return std::clamp(roundedCpu(likely), Millicores(10), std::max(it.nodeCpu, Millicores(10)));
}

std::string firstNeighbourOr(const Slowdown& it, std::string_view anybody) {
  if (it.neighbours.empty()) return std::string(anybody);
  return it.neighbours.front().name == "/" ? "the processes in no cgroup" : it.neighbours.front().name;
}

Remedy againstCpuLimit(const Slowdown& it) {
  const Millicores demand = demandOf(it);
  const Millicores limit = roundedCpu(1.25 * static_cast<double>(std::max(demand, it.cpuLimit.value_or(demand)).value));
  const std::string change =
      it.cpuLimit ? fmt::format("Raise its CPU limit from {} to {}", display(*it.cpuLimit), display(limit))
                  : fmt::format("Raise the CPU limit of the cgroup above it, to leave it {}", display(limit));
  return {fmt::format("{}. It would then get about {}, where it got {}.", change, display(demand), display(it.cpuUsed)),
          demand};
}

Remedy againstNeighbours(const Slowdown& it) {
  const Millicores demand = std::min(demandOf(it), it.cpuLimit.value_or(demandOf(it)));
  const std::string outcome =
      fmt::format("It would then get about {}, where it got {}.", display(demand), display(it.cpuUsed));
  const bool isByPod = it.neighbours.empty() || it.neighbours.front().name.starts_with("Pod/");
  // A request weighs only against other pods.
  if (it.isPod && isByPod && it.cpuRequest < demand) {
    return {fmt::format("Raise its CPU request from {} to {}. {}", display(it.cpuRequest.value_or(Millicores())),
                        display(demand), outcome),
            demand};
  }
  if (it.neighbours.empty()) return {"Move it to a quieter node. " + outcome, demand};
  const Neighbour& first = it.neighbours.front();
  const Millicores left = Millicores(std::llround(first.used)) - (demand - it.cpuUsed);
  if (left <= Millicores())
    return {fmt::format("Move {} away, or give it another time. {}", firstNeighbourOr(it, ""), outcome), demand};
  return {fmt::format("Limit the CPU of {} to {}. {}", firstNeighbourOr(it, ""), display(left), outcome), demand};
}

}  // namespace

Remedy remedyFor(const Slowdown& it) {
  if (it.cause == Cause::CpuLimit) return againstCpuLimit(it);
  if (it.cause == Cause::Neighbours) return againstNeighbours(it);
  const std::string outcome =
      it.isMeasured ? fmt::format(" It would then have up to {} of its time back.", percent(it.waitingShare)) : "";
  if (it.cause == Cause::Io)
    return {fmt::format("Limit the I/O of {}, or give it a disk of its own or a faster one.{}",
                        firstNeighbourOr(it, "its neighbours"), outcome)};
  if (it.cause == Cause::NodeMemory) {
    return {fmt::format("Limit the memory of {}, or move it away. A request of {} keeps room for what this one used.{}",
                        firstNeighbourOr(it, "its neighbours"), display(it.memoryPeak), outcome)};
  }
  const Bytes limit = it.memoryLimit.value_or(it.memoryPeak);
  return {fmt::format("Raise its memory limit from {} to at least {}; the limit hides how much it needs.{}",
                      display(limit), display(limit + Bytes(limit.value / 2)), outcome)};
}

}  // namespace allot
