#include "aggregator/cluster/cache/caches.h"

#include <algorithm>
#include <chrono>

#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

Notices outagesOf(const Health& nodes, const Health& pods) {
  Notices outages;
  const auto addIfFailed = [&](const std::string& kind, const Health& health) {
    if (health.state != Health::State::Failed) return;
    outages.push_back({notice::kOutOfDate, ObjectRef{kind}, kind + "s may be out of date", health.why});
  };
  addIfFailed("Node", nodes);
  addIfFailed("Pod", pods);
  return outages;
}

}  // namespace

Caches::Caches(Origin origin)
    : nodeHealth(origin != Origin::Hosts, changes), podHealth(origin != Origin::Hosts, changes), origin_(origin) {}

KindCache& Caches::ofKind(std::string_view kind) {
  const std::lock_guard lock(kindsMutex_);
  return kinds_.try_emplace(std::string(kind), std::string(kind), changes).first->second;
}

void Caches::assume(std::string timeZone, bool nodesAutoscale) {
  timeZone_ = std::move(timeZone);
  nodesAutoscale_ = nodesAutoscale;
}

bool Caches::isOfDeletedNode(std::string_view name, const Observation& last, Time present) {
  const std::optional<Time> deleted = nodes.deletedAt(name);
  if (deleted && last.seen() <= *deleted + kAgentOutlivesNode) return true;
  // The deletion may not have been seen. But a machine that ran pods until it fell silent was no plain host.
  return origin_ == Origin::Cluster && !last.pods().empty() && last.staleAt(present);
}

bool Caches::listed() { return nodeHealth.everComplete() && podHealth.everComplete(); }

void Caches::awaitListed(Duration timeout) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + timeout;
  uint64_t seen = 0;
  while (!listed()) {
    if (Clock::now() >= deadline) {
      const Notices outages = outagesOf(nodeHealth.get(), podHealth.get());
      fail(Fault::Unreachable, "the cluster's nodes and pods are not listed yet{}",
           outages.empty() ? "" : ": " + outages.front().fullText());
    }
    seen = changes.await(seen, std::chrono::ceil<Duration>(deadline - Clock::now()));
  }
}

std::shared_ptr<const ByName<KindSnapshotPtr>> Caches::snapshotKinds() {
  const std::lock_guard lock(kindsMutex_);
  const auto isUnchanged = [](auto& cache, const auto& last) { return cache.second.snapshot() == last.second; };
  if (std::equal(kinds_.begin(), kinds_.end(), lastKinds_->begin(), lastKinds_->end(), isUnchanged)) return lastKinds_;
  auto kinds = std::make_shared<ByName<KindSnapshotPtr>>();
  for (auto& [kind, cache] : kinds_) kinds->emplace(kind, cache.snapshot());
  lastKinds_ = std::move(kinds);
  return lastKinds_;
}

Snapshot Caches::baseSnapshot() {
  return {.time = now(),
          .origin = origin_,
          .nodeHealth = nodeHealth.get(),
          .podHealth = podHealth.get(),
          .kinds = snapshotKinds(),
          .metrics = usage.metrics(),
          .timeZone = timeZone_,
          .nodesAutoscale = nodesAutoscale_};
}

void Caches::addWholeCluster(Snapshot& snapshot) {
  snapshot.nodeIndex = nodes.index();
  snapshot.observations = usage.observations();
  // Both are in order of name, and walking them side by side is far quicker than looking each one up.
  auto node = snapshot.nodes().begin();
  for (auto agent = snapshot.observations.begin(); agent != snapshot.observations.end();) {
    while (node != snapshot.nodes().end() && node->first < agent->first) ++node;
    const bool hasNode = node != snapshot.nodes().end() && node->first == agent->first;
    const bool isLeftOver = !hasNode && isOfDeletedNode(agent->first, *agent->second, snapshot.time);
    agent = isLeftOver ? snapshot.observations.erase(agent) : std::next(agent);
  }
  snapshot.notices = outagesOf(snapshot.nodeHealth, snapshot.podHealth);
  notices.addTo(snapshot.notices);
}

Snapshot Caches::snapshot() {
  Snapshot snapshot = baseSnapshot();
  snapshot.podIndex = pods.index();
  addWholeCluster(snapshot);
  return snapshot;
}

Snapshot Caches::snapshotOfNodes() {
  Snapshot snapshot = baseSnapshot();
  snapshot.podIndex = pods.indexByNode();
  addWholeCluster(snapshot);
  return snapshot;
}

Snapshot Caches::snapshotWithoutUse() {
  Snapshot snapshot = baseSnapshot();
  snapshot.podIndex = pods.index();
  snapshot.nodeIndex = nodes.index();
  return snapshot;
}

Snapshot Caches::snapshotOfObjects() {
  Snapshot snapshot = baseSnapshot();
  snapshot.podIndex = pods.indexOfVolcano();
  return snapshot;
}

Snapshot Caches::snapshotOf(const std::string& node) {
  Snapshot snapshot = baseSnapshot();
  if (NodePtr found = nodes.find(node)) snapshot.setNodes({{node, std::move(found)}});
  snapshot.podIndex = pods.indexOfNode(node);
  if (auto observation = usage.observationOf(node)) snapshot.observations[node] = std::move(observation);
  return snapshot;
}

}  // namespace allot
