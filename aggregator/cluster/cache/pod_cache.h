#pragma once

#include <mutex>
#include <set>

#include "aggregator/cluster/cache/change_signal.h"
#include "core/model/kinds/owners.h"
#include "core/model/snapshot.h"

namespace allot {

/// The cluster's pods. There may be 150,000, so it offers smaller indexes beside the whole one. Thread-safe.
class PodCache {
 public:
  using IndexPtr = std::shared_ptr<const PodIndex>;

  /// `changes` must outlive it.
  explicit PodCache(ChangeSignal& changes) : changes_(changes) {}

  void put(const PodPtr& pod);
  /// `key` is NAMESPACE/NAME, as are those of `pods` below.
  void remove(const std::string& key);
  void replace(ByName<PodPtr> pods);

  // A pod gets the owner of its ReplicaSet, Job or ReplicationController, whichever of the two comes first.
  void putController(const Workload& controller);
  /// Its pods keep their owner until they next change.
  void removeController(const ObjectRef& controller);
  /// `controllers` are all the Workloads of `kind`.
  void replaceControllers(std::string_view kind, const std::vector<ObjectPtr>& controllers);

  /// The same pointer for as long as no pod changes.
  IndexPtr index();
  /// May lack the list of all pods, which is the costly part. Pods are then found only by their node.
  IndexPtr indexByNode();
  /// Only the pods of one node.
  IndexPtr indexOfNode(const std::string& node);
  /// Only the pods of Volcano's schedulers and controllers, whose flags define scheduler domains.
  IndexPtr indexOfVolcano();

  /// The pods that have shown an OOM kill or an eviction since the last call, even if they have gone since.
  std::vector<PodPtr> takeKilled();

 private:
  /// A null `pod` removes the one under `key`. The caller of these holds `mutex_`.
  void change(const std::string& key, const PodPtr& pod);
  void resolveOwners(const std::vector<PodPtr>& pods);
  void addToController(const PodPtr& pod);
  void removeFromController(const PodPtr& pod);
  void addToNode(const PodPtr& pod);
  void removeFromNode(const PodPtr& pod);
  void noteSpecialPod(const PodPtr& pod);
  std::vector<PodPtr> volcanoPods() const;

  ChangeSignal& changes_;
  std::mutex mutex_;
  ByName<PodPtr> pods_;
  ByName<NodePodsPtr> byNode_;
  ByName<PodPtr> volcano_;
  PodOwners owners_;
  /// Made when it is first needed, because files and a single list never need it.
  std::optional<std::unordered_map<std::string, std::set<PodPtr>>> byController_;
  std::vector<PodPtr> killed_;
  uint64_t version_ = 0;  ///< Counts the changes.
  IndexPtr index_;        ///< Null once it is out of date.

  // The list of all pods is made from the previous list and the changes since. That is done outside `mutex_`, so that
  // reports and watches don't wait for it. `listMutex_` lets one thread at a time do so.
  std::mutex listMutex_;
  IndexPtr previous_;             ///< Null where the next list must be made from `pods_`.
  ByName<PodPtr> sincePrevious_;  ///< A pod that has been removed is null.
};

}  // namespace allot
