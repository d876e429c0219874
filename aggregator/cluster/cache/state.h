#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "core/model/snapshot.h"

namespace allot {

/// What the sources have told us so far. They write to it, and everything else reads snapshots of it. Thread-safe.
class State {
 public:
  explicit State(Origin origin) : origin_(origin) {}

  /// A null object removes the one under `key`.
  void put(const std::string& key, NodePtr node);
  void put(const std::string& key, PodPtr pod);
  void put(const std::string& key, const std::shared_ptr<const Registration>& registration);
  /// These replace all of their kind; for registrations, all of the cluster's or the files'.
  void replace(ByName<NodePtr> nodes);
  void replace(ByName<PodPtr> pods);
  void replace(const ByName<std::shared_ptr<const Registration>>& registrations);
  /// While the cluster's registrations can't be watched, a missing one proves nothing.
  void trustRegistrations(bool trusted);
  void setStoredRegistrations(std::vector<Registration> registrations);
  /// Rules are kept by their source, such as a collection's path. Of two with one key the cluster's counts.
  void putRule(const std::string& source, const std::string& key, RulePtr rule);
  void replaceRules(const std::string& source, ByName<RulePtr> rules);
  /// As in Snapshot.
  void assume(std::string timeZone, bool nodesAutoscale);
  void setMetrics(ClusterMetrics metrics);

  /// Returns false, and keeps what it has, where the observation is older than the node's present one.
  bool observe(const std::string& node, std::shared_ptr<const Observation> observation);
  /// Forgets the agents that have been silent since `time` and are no Node of the cluster.
  void forgetHostsBefore(Time time);

  /// Each snapshot carries the warning until `text` is empty.
  void warn(const std::string& key, std::string text);
  /// As `warn`, for a source that has fallen behind.
  void setOutage(const std::string& source, std::string text);

  size_t agents();
  /// The longest of the agents' intervals.
  Duration reportInterval();

  /// Throws where nodes and pods have not been listed within `patience`.
  void awaitListed(Duration patience);
  Snapshot snapshot();
  /// Without the list of all pods, which is the dear part: pods are found only by their node.
  Snapshot snapshotOfNodes();
  /// Whether the rules of `source` have been listed.
  bool hasRules(const std::string& source);
  /// Waits until nodes, pods or rules have changed since the call that returned `seen`.
  uint64_t awaitChange(uint64_t seen, Duration patience);
  /// Without nodes, and of the pods only Volcano's, at a cost that doesn't grow with the cluster.
  Snapshot snapshotOfRules();
  /// With that node and its pods alone, at a cost that doesn't grow with the cluster.
  Snapshot snapshotOf(const std::string& node);
  /// The pods that have shown an OOM kill or an eviction since the last call, even if they have gone since.
  std::vector<PodPtr> takeKilled();

 private:
  void index(const PodPtr& pod);
  void changed();
  Snapshot common();
  Snapshot whole(std::shared_ptr<const Inventory> inventory);
  void rehouse(const PodPtr& leaving, const PodPtr& coming);

  const Origin origin_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t changes_ = 0;
  bool nodesListed_ = false, podsListed_ = false, registrationsListed_ = false;
  ByName<NodePtr> nodes_;
  ByName<PodPtr> pods_;
  ByName<NodePodsPtr> podsOn_;
  std::shared_ptr<const Inventory> inventory_;  ///< Null once it is out of date.
  /// The list of all pods is brought up to date outside `mutex_`, so that reports and views don't wait for that.
  std::mutex listMutex_;
  std::shared_ptr<const Inventory> listed_;  ///< The last that was made. Null where all pods must be listed anew.
  ByName<PodPtr> unlisted_;                  ///< The pods' changes since. One that has gone is null.
  ByName<Registration> registrations_;
  std::vector<Registration> stored_;
  ByName<ByName<RulePtr>> ruleSources_;
  std::shared_ptr<const Rules> rules_;  ///< Null once it is out of date.
  std::set<PodPtr> volcanoes_;
  ByName<std::shared_ptr<const Observation>> observations_;
  std::shared_ptr<const ClusterMetrics> metrics_ = std::make_shared<ClusterMetrics>();
  ByName<std::string> warnings_, outages_;
  std::vector<PodPtr> killed_;
  std::string timeZone_;
  bool nodesAutoscale_ = false;
};

}  // namespace allot
