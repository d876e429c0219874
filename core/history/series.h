#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/object.h"
#include "shared/model/report.h"

namespace allot::history {

/// History has room for times from 1970 up to this one, in 2109.
constexpr Time kEndOfTime{Duration(int64_t{1} << 42)};
/// The time nearest to `time` that history has room for.
inline Time storable(Time time) { return std::clamp(time, Time(), kEndOfTime - 1ms); }

/// Stored as numbers. A cgroup becomes a pod or a container once its names are known.
enum class Level : uint8_t { Cgroup, Container, Pod, Node };
std::string_view nameOf(Level level);

/// What a series is about. With a path it is one cgroup of one node, so a container has a new series each time that it
/// starts. Without a path it is what metrics.k8s.io reports under these names.
template <class Text>
struct SeriesNames {
  Level level = Level::Cgroup;
  CgroupKind kind = CgroupKind::Other;
  bool outside = false;  ///< A container that its pod's cgroup doesn't hold, and so doesn't count.
  Text cgroup, podUid, containerId, ns, pod, container, ownerKind, ownerName;
};
using Names = SeriesNames<std::string_view>;

/// Samples that a reader hands out along with their series, in a coding of its own, and takes back when it scans it.
struct PackedSamples {
  Time first;
  std::string bytes;
};

struct Series : SeriesNames<std::string> {
  int64_t id = 0;  ///< 0 where all of its samples are in `packed`.
  int64_t nodeId = 0;
  std::string node;
  Time first, last;           ///< The first and the last sample of the hours that are sealed. There may be later ones.
  std::string otherWorkload;  ///< See `otherWorkloadName`.
  std::vector<PackedSamples> packed;

  /// KIND/NAME, or empty.
  std::string workload() const { return ownerKind.empty() ? "" : ownerKind + "/" + ownerName; }
};

/// Empty text matches all. `Level::Pod` also matches the containers that are outside their pods.
struct SeriesFilter {
  std::optional<Level> level;
  std::string node, ns, workload, pod, container, cgroup;
  /// Series that are known to have nothing in [from, until) are left out.
  Time from = Time::min(), until = Time::max();
};

}  // namespace allot::history
