#include "aggregator/recording/promises.h"

#include "aggregator/accounting/nodes.h"
#include "aggregator/recording/samples.h"

namespace allot {
namespace {

using Promises = std::map<history::SeriesKey, std::string>;

Promises promisesOfCluster(const Snapshot& snapshot) {
  Promises promises;
  for (const NodeView& node : nodesOf(snapshot)) {
    if (node.node != nullptr) promises[{"node", node.name}] = history::promiseText(node.resources);
  }
  for (const PodPtr& pod : snapshot.inventory->pods) {
    if (pod->finished()) continue;
    promises[seriesOf(*pod)] = history::promiseText(ledgerOf(*pod, {}));
    for (const ContainerView& view : containersOf(snapshot, *pod))
      promises[seriesOf(*pod, view.container->name)] = history::promiseText(view.resources);
  }
  return promises;
}

/// Outside Kubernetes the kernel's limits are all the promise there is.
Promises promisesOfHosts(const Snapshot& snapshot) {
  Promises promises;
  for (const auto& entry : snapshot.observations) {
    if (snapshot.node(entry.first) != nullptr || snapshot.freshObservation(entry.first) == nullptr) continue;
    promises[{"node", entry.first}] = history::promiseText(viewOf(snapshot, entry.first).resources);
    for (const CgroupReport& cgroup : entry.second->measurement().cgroups) {
      if (cgroup.gone || (!cgroup.enforced.cpuLimit && !cgroup.enforced.memoryLimit)) continue;
      promises[{.level = "cgroup", .node = entry.first, .cgroup = cgroup.path}] =
          history::promiseText(ledgerOf(cgroup));
    }
  }
  return promises;
}

void endMissing(history::Database& db, const Promises& before, const Promises& after, Time time) {
  for (const auto& entry : before) {
    if (!after.contains(entry.first)) history::changePromise(db, history::seriesId(db, entry.first), time, "");
  }
}

void beginChanged(history::Database& db, const Promises& before, const Promises& after, Time time) {
  for (const auto& [key, text] : after) {
    const std::string* known = lookup(before, key);
    if (known == nullptr || *known != text) history::changePromise(db, history::seriesId(db, key), time, text);
  }
}

}  // namespace

PromiseRecorder::PromiseRecorder(history::Database& db) : db_(db) {
  db_.transact([&] { history::closePromises(db_); });
}

void PromiseRecorder::record(const Snapshot& snapshot) {
  const bool changed = snapshot.inventory != inventory_;
  Promises ofPods = changed ? promisesOfCluster(snapshot) : Promises(), ofHosts = promisesOfHosts(snapshot);
  db_.transact([&] {
    // Ends come first: a host that has joined the cluster keeps its series.
    endMissing(db_, ofHosts_, ofHosts, snapshot.time);
    if (changed) endMissing(db_, ofPods_, ofPods, snapshot.time);
    if (changed) beginChanged(db_, ofPods_, ofPods, snapshot.time);
    beginChanged(db_, ofHosts_, ofHosts, snapshot.time);
    history::beat(db_, snapshot.time);
  });
  inventory_ = snapshot.inventory;
  ofHosts_ = std::move(ofHosts);
  if (changed) ofPods_ = std::move(ofPods);
}

}  // namespace allot
