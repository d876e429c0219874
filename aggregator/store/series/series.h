#pragma once

#include "aggregator/store/sqlite/database.h"
#include "shared/model/report.h"

namespace allot::history {

/// Stored as numbers. A cgroup becomes a pod or a container once its names are known.
enum class Level : uint8_t { Cgroup, Container, Pod, Node };
std::string_view nameOf(Level level);

/// What a series is about: one cgroup of one node, or without a path what metrics.k8s.io has under these names.
/// So a container has a series for each time that it starts.
template <class Text>
struct Naming {
  Level level = Level::Cgroup;
  CgroupKind kind = CgroupKind::Other;
  bool outside = false;  ///< A container that its pod's cgroup doesn't hold, and so doesn't count.
  Text cgroup, podUid, containerId, ns, pod, container, ownerKind, ownerName;
};
using Names = Naming<std::string_view>;

struct Series : Naming<std::string> {
  int64_t id = 0, nodeId = 0;
  std::string node;
  Time first, last;  ///< Of what is sealed. The journal may hold more.

  /// KIND/NAME, or empty.
  std::string workload() const { return ownerKind.empty() ? "" : ownerKind + "/" + ownerName; }
};

/// Makes it where it is new.
int64_t nodeId(Database& db, std::string_view name);
/// Makes it where it is new, and otherwise fills in the names that it lacked.
int64_t seriesId(Database& db, int64_t node, const Names& names, Time time);

/// Empty text matches all. `Level::Pod` takes the containers that are outside their pods too.
struct SeriesFilter {
  std::optional<Level> level;
  std::string node, ns, workload, pod, container, cgroup;
};
/// In order of node. A workload is KIND/NAME in any case, or NAME.
std::vector<Series> findSeries(Database& db, const SeriesFilter& filter);
std::optional<Series> seriesWithId(Database& db, int64_t id);
bool isWorkload(std::string_view kind, std::string_view name, std::string_view wanted);

}  // namespace allot::history
