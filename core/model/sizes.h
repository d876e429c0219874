#pragma once

#include <array>
#include <optional>

#include "core/model/requests.h"
#include "shared/base/time.h"

namespace allot {

constexpr std::array kSizedResources{kCpu, kMemory};

/// One resource of one container.
struct Size {
  std::optional<Amount> request, limit;
  bool operator==(const Size&) const = default;
};

struct ContainerSize {
  Size cpu, memory;

  /// `resource` is one of `kSizedResources`.
  Size& of(std::string_view resource) { return resource == kCpu ? cpu : memory; }
  const Size& of(std::string_view resource) const { return resource == kCpu ? cpu : memory; }
  bool operator==(const ContainerSize&) const = default;
};

/// By container. As a change, it has only the figures that are to be set.
using PodSize = ByName<ContainerSize>;

/// A request or a limit of 0 is the same as none.
ContainerSize sizeOf(const Container& container);
/// Of the containers and the sidecars.
PodSize sizeOf(const EffectiveRequests& pod);

/// `size`, with each figure that both have replaced by `combine(own, other)`.
template <class Combine>
PodSize combined(PodSize size, const PodSize& other, Combine combine) {
  for (auto& [name, container] : size) {
    const ContainerSize* theirs = lookup(other, name);
    if (theirs == nullptr) continue;
    for (const std::string_view resource : kSizedResources) {
      for (const auto figure : {&Size::request, &Size::limit}) {
        std::optional<Amount>& own = container.of(resource).*figure;
        if (const std::optional<Amount> given = theirs->of(resource).*figure; own && given) own = combine(*own, *given);
      }
    }
  }
  return size;
}
/// Each figure of `size`, or that of `other` where that is higher.
PodSize atLeast(PodSize size, const PodSize& other);
PodSize atMost(PodSize size, const PodSize& other);

/// Such as "main: cpu request 500m -> 250m, memory limit 1Gi -> 512Mi".
std::string describeChange(const PodSize& before, const PodSize& after);

constexpr std::string_view kSizingAnnotation = "allot.dev/sizing";

/// The last thing that the sizing controller has decided for a pod. It is kept in the pod's annotation, and is written
/// before the resize is sent. So a new leader can finish it or undo it.
struct ResizeRecord {
  enum class Action { Admit, Resize, PreventKill, Undo, Withdraw, Restore };
  static constexpr std::array<std::string_view, 6> kActions{"admit", "resize",   "prevent-kill",
                                                            "undo",  "withdraw", "restore"};

  Action action = Action::Resize;
  std::string policy;
  Time time;
  std::optional<Time> cutSince;  ///< When a figure first went below `original`.
  bool preventedKill = false;    ///< This action or an earlier one has.
  PodSize original;              ///< As its template made the pod.
  PodSize before, wanted;
  std::string evidence;

  bool operator==(const ResizeRecord&) const = default;
};
std::string_view nameOf(ResizeRecord::Action action);

/// What the kubelet says of a resize that it has not begun.
enum class ResizePending : uint8_t { No, Deferred, Infeasible };

}  // namespace allot
