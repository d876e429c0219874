#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aggregator/snapshot/demand.h"
#include "aggregator/snapshot/selector.h"
#include "shared/model/extended.h"

namespace allot {

struct Node {
  std::string name;
  Labels labels;
  NodeCapacity state;
  Amounts allocatable;
  std::optional<bool> ready;
  bool unschedulable = false;
};

struct Termination {
  std::string reason, containerId;
  int64_t exitCode = 0;
  std::optional<Time> finished;
};

struct ContainerStatus {
  std::string name;
  std::string id;  ///< Without the runtime's prefix.
  int64_t restarts = 0;
  std::optional<Time> runningSince;
  std::string waitingReason;
  std::optional<Termination> terminated, last;
};

/// What the operator would call a pod's workload: a Deployment, not its ReplicaSet. A bare pod is its own.
struct Owner {
  std::string kind, name;
  bool operator==(const Owner&) const = default;
};

struct Eviction {
  std::string message;
  std::optional<Time> time;
};

struct Pod {
  std::string ns, name, uid;
  std::string cgroupUid;  ///< A static pod's cgroup carries its config hash, not the UID of its mirror.
  std::string node;
  std::string phase;
  Labels labels;
  Owner owner;
  std::shared_ptr<const Demand> demand;  ///< Never null. The pods of one template share it.
  int64_t priority = 0;
  std::vector<ContainerStatus> statuses;
  std::optional<Eviction> eviction;
  bool terminating = false;
  bool resizing = false;
  bool planned = false;  ///< It doesn't exist: a workload in a file would make it.

  bool finished() const { return phase == "Succeeded" || phase == "Failed"; }
  std::string key() const { return ns + "/" + name; }
  /// The name of the container that runs, or last ran, with this id. Empty where status doesn't say.
  std::string containerWithId(std::string_view id) const {
    for (const auto& status : statuses) {
      if (!id.empty() && (status.id == id || (status.last && status.last->containerId == id))) return status.name;
    }
    return "";
  }
  const ContainerStatus* statusOf(std::string_view container) const {
    for (const auto& status : statuses) {
      if (status.name == container) return &status;
    }
    return nullptr;
  }
};

/// The wish that matching nodes offer an extended resource.
struct Registration {
  enum class Store { Cluster, Database, File };
  std::string name, resource;
  Amount amount;
  Labels nodeSelector;
  Time created;
  Store store = Store::Cluster;
  bool removed = false;  ///< A tombstone in the database: proof that it was unregistered, and not merely lost.
  std::string error;     ///< Why the object can't be used. It then neither adds nor removes anything.
};

using NodePtr = std::shared_ptr<const Node>;
using PodPtr = std::shared_ptr<const Pod>;

}  // namespace allot
