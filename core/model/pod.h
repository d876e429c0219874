#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/acceptance.h"
#include "core/model/constraints.h"
#include "core/model/object.h"
#include "core/model/requests.h"
#include "core/model/shared_labels.h"
#include "core/model/sizes.h"
#include "shared/base/boxed.h"
#include "shared/base/time.h"

namespace allot {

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
  Boxed<Termination> terminated, last;

  /// Whether it waits for something other than its usual start.
  bool isStuck() const {
    return !waitingReason.empty() && waitingReason != "ContainerCreating" && waitingReason != "PodInitializing";
  }
};

/// What the operator would call a pod's workload: a Deployment, not its ReplicaSet. A bare pod is its own.
struct Owner {
  std::string kind, name;
  bool operator==(const Owner&) const = default;
};

struct Eviction {
  std::string message;
  std::optional<Time> time;
  bool overOwnLimit = false;  ///< It went over a limit of its own on local storage. Otherwise the node ran short.
};

constexpr std::string_view kSchedulingGateName = "allot.dev/placement";
constexpr std::string_view kPlacementAnnotation = "allot.dev/placement";
/// A copy of the deletion cost that Allot wrote. Where the two differ, a user has set the cost.
constexpr std::string_view kOwnDeletionCostAnnotation = "allot.dev/deletion-cost";
constexpr std::string_view kDeletionCostAnnotation = "controller.kubernetes.io/pod-deletion-cost";
/// The scheduler name that a pod had before an enforced domain handed it to the stock scheduler.
constexpr std::string_view kSchedulerAnnotation = "allot.dev/scheduler-name";

/// What the placement controller has recorded on a pod when it lifted the pod's scheduling gate.
struct Assignment {
  std::string policy, subset;
  int64_t rank = 0;              ///< The subset's position in the policy at the time.
  int64_t addedExpressions = 0;  ///< How many match expressions were appended to each term of its node affinity.
  int64_t addedTolerations = 0;  ///< How many tolerations were appended.
  Time released;
};

/// What placement needs of a pod's metadata and status.
struct Scheduling {
  std::string resourceVersion;
  Time created;
  std::optional<Time> started;
  /// Its direct controller, such as a ReplicaSet. Empty where it has none.
  std::string controllerKind, controllerName;
  std::string nominatedNode;  ///< Where it has preempted others, and waits for them to leave.
  std::string priorityClass;
  bool mayPreempt = true;           ///< False with `preemptionPolicy: Never`.
  bool preempted = false;           ///< The scheduler has chosen it as a victim.
  bool hasDeadline = false;         ///< It has `activeDeadlineSeconds`.
  bool doNotDisrupt = false;        ///< Karpenter's annotation.
  std::optional<bool> safeToEvict;  ///< The cluster autoscaler's annotation.
  bool hasLocalStorage = false;     ///< A hostPath or an emptyDir on disk that the cluster autoscaler may not give up.
  std::vector<std::string> gates;
  Boxed<Assignment> assignment;
  std::optional<int64_t> deletionCost;
  bool deletionCostSetByUser = false;
  bool ready = false;
  bool seenByScheduler = false;      ///< It has a PodScheduled condition. A pod from a manifest has none.
  Boxed<std::string> unschedulable;  ///< The scheduler's message, while it finds no node.

  /// A pod in a file may have no conditions at all. It then counts as ready.
  bool countsAsReady() const { return ready || !seenByScheduler; }
};

struct PodVolumes;  // In kinds/volumes.h.
struct PodDevices;  // In kinds/devices.h.

struct Pod {
  std::string ns, name, uid;
  std::string cgroupUid;  ///< A static pod's cgroup carries its config hash, not the UID of its mirror.
  std::string node;
  std::string phase;
  SharedLabels labels;
  Owner owner;
  std::shared_ptr<const EffectiveRequests> effective;  ///< Never null. The pods of one template share it.
  int64_t priority = 0;
  std::vector<ContainerStatus> statuses;
  Boxed<Eviction> eviction;
  bool terminating = false;
  bool resizing = false;
  bool planned = false;  ///< It doesn't exist: a workload in a file would make it.
  ResizePending resizePending = ResizePending::No;
  Boxed<ResizeRecord> sizing;
  Boxed<AcceptedTypes> accepted;

  ConstraintsPtr constraints = noConstraints();
  std::shared_ptr<const PodVolumes> volumes;  ///< Null unless it has a volume that the scheduler looks at.
  std::shared_ptr<const PodDevices> devices;  ///< Null unless it has resource claims.
  Scheduling scheduling;

  bool finished() const { return phase == "Succeeded" || phase == "Failed"; }
  /// Whether it counts as one of its workload's replicas.
  bool active() const { return !finished() && !terminating && !planned; }
  bool gated() const { return std::ranges::count(scheduling.gates, kSchedulingGateName) > 0; }
  /// Such a pod belongs to its node: no policy governs it, and a drain does not move it.
  bool isDaemonOrStatic() const { return owner.kind == "DaemonSet" || cgroupUid != uid; }
  std::string key() const { return ns + "/" + name; }
  ObjectRef ref() const { return {"Pod", ns, name}; }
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

using PodPtr = std::shared_ptr<const Pod>;

}  // namespace allot
