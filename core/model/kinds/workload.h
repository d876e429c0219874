#pragma once

#include <array>

#include "core/model/snapshot.h"

namespace allot {

struct AdmissionFields;  // In admission.h.

/// A pod or a pod template that no API server has seen. Its effective requests are not known until `admit` has applied
/// the LimitRanges and the RuntimeClass.
struct UnadmittedPod {
  Pod pod;
  PodResourceSpec resources;
  std::string runtimeClass;
  std::shared_ptr<const AdmissionFields> admission;
};

/// A number of pods, or a percentage of some total.
struct CountOrPercentage {
  int64_t value = 0;
  bool isPercentage = false;

  int64_t roundedUp(int64_t total) const { return isPercentage ? (value * total + 99) / 100 : value; }
  int64_t roundedDown(int64_t total) const { return isPercentage ? value * total / 100 : value; }
};

/// How a controller brings a changed template to its pods. The defaults of the workload's kind are filled in.
struct UpdateStrategy {
  enum class Type {
    None,  ///< Its pods stay as they are: a ReplicaSet, a Job, or a workload with `OnDelete`.
    RollingUpdate,
    Recreate,   ///< All old pods go before any new one comes.
    BlueGreen,  ///< All new pods come before any old one goes.
  };

  Type type = Type::None;
  CountOrPercentage maxSurge, maxUnavailable;
  CountOrPercentage
      partition;  ///< So many pods keep the old template. For a StatefulSet, those with the lowest ordinals.
  bool paused = false;
  bool inPlace = false;  ///< A CloneSet that gives new images and labels to the pods that it has.
  bool roundsUnavailableUp = false;

  int64_t surgeOf(int64_t replicas) const { return maxSurge.roundedUp(replicas); }
  /// It is at least 1 where there is no surge, because the rollout could not move otherwise.
  int64_t unavailableOf(int64_t replicas) const;
};

/// What a workload's controller has reported. A manifest has none of it.
struct WorkloadStatus {
  std::string replicaFailure;  ///< Why its controller can't create pods.
  bool progressDeadlineExceeded = false;
  std::optional<int64_t> updatedReplicas;
  bool allUpdated = false;  ///< Each of its pods is of its current template.
  bool stale = false;       ///< The controller has not seen the latest spec yet.
  /// What marks the pods of its current template, such as a StatefulSet's `updateRevision`. Empty where not known.
  std::string updateRevision;

  bool finished = false;  ///< A Job that is complete or has failed.
  /// How many pods a Job still runs at once. It is 0 once the Job is finished or suspended.
  std::optional<int64_t> podsStillWanted;
  /// How many more of a Job's pods may fail within its `backoffLimit`. An evicted pod counts as failed.
  std::optional<int64_t> failuresLeft;

  bool operator==(const WorkloadStatus&) const = default;
};

/// Parts of a StatefulSet that have nothing to do with scheduling, but that can't be changed.
struct FixedFields {
  std::string serviceName;
  std::vector<Labels> claimMetadata;  ///< The labels, and then the annotations, of each claim template.
};

/// Anything that makes pods from a template.
struct Workload : Object {
  /// A Rollout comes before the Deployment that may hold its template under the same name.
  static constexpr std::array<std::string_view, 10> kKinds{"CloneSet",   "CronJob",    "DaemonSet",
                                                           "Rollout",    "Deployment", "DeploymentConfig",
                                                           "Job",        "ReplicaSet", "ReplicationController",
                                                           "StatefulSet"};

  /// One template and its replicas. Only a Volcano Job has several, and names them.
  struct Task {
    std::string name;
    UnadmittedPod podTemplate;
    int64_t replicas = 1;
    std::optional<int64_t> minAvailable;
  };

  std::vector<Task> tasks;  ///< Never empty, except in a Volcano Job or where only the name is known.
  Selector selector;
  bool statesReplicas = true;  ///< False where the manifest leaves `replicas` out, as it does for an HPA.
  UpdateStrategy update;
  /// Equal for two templates that differ only in what the API server fills in. Empty where it is not known.
  std::optional<size_t> templateHash;
  /// The hash of the template that kubectl last applied, where others have since only added to it.
  std::optional<size_t> appliedHash;
  /// Of a CloneSet: the hash of those parts of its template that can't be updated in place.
  std::optional<size_t> fixedHash;
  /// The workload that holds a Rollout's template. Until `resolveWorkloadRefs`, its own has no containers.
  std::optional<Owner> workloadRef;
  std::string unmodelled;      ///< What Allot leaves out of its way of rolling out, as a noun phrase. Mostly empty.
  int64_t firstOrdinal = 0;    ///< Of a StatefulSet.
  bool startsInOrder = false;  ///< A StatefulSet with `OrderedReady`.
  Boxed<FixedFields> fixedFields;
  bool gang = false;
  std::optional<int64_t> minAvailable;
  std::string manager;              ///< The field manager of `replicas`.
  bool inactive = false;            ///< In a dump: another workload owns it, or it isn't running.
  bool suspended = false;           ///< A Job or CronJob.
  std::optional<Owner> controller;  ///< The workload that a ReplicaSet, Job or ReplicationController belongs to.
  WorkloadStatus status;
  Boxed<AcceptedTypes> accepted;

  /// What its pods have as their owner.
  Owner identity() const { return {meta.kind, meta.name}; }
  /// For a workload from history, which lacks most of what the hashes are made from.
  void forgetHashes() { templateHash = appliedHash = fixedHash = std::nullopt; }
};

/// A workload of which only the name is known.
Workload workloadNamed(std::string ns, Owner identity);

/// The workloads of one kind. There are none of a kind that is not in `Workload::kKinds`.
Known<Workload> workloadsOfKind(const Snapshot& snapshot, std::string_view kind);

/// Adds the tolerations that the DaemonSet controller gives its pods.
ConstraintsPtr withDaemonTolerations(const Constraints& constraints);
/// Whether the DaemonSet controller would make a pod with these constraints for `node`.
bool runsDaemon(const Constraints& constraints, const Node& node);
/// Whether a DaemonSet's pod that is already on the node stays there, as it does under a NoSchedule taint.
bool keepsDaemon(const Constraints& constraints, const Node& node);

}  // namespace allot
