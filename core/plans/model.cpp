#include "core/plans/model.h"

#include "core/model/kinds/domain_list.h"
#include "core/placement/caveats.h"
#include "core/plans/trial.h"

namespace allot::plans {

ClusterModel::ClusterModel(const Snapshot& snapshot)
    : snapshot_(snapshot),
      simulation_(snapshot, gaps_),
      prices_(pricesOf(snapshot, gaps_)),
      cordoned_(snapshot.nodes().size()) {
  closeNodesThatAreNotReady();
  findPendingPods();
}

/// The node controller taints such a node, but a file may leave that out.
void ClusterModel::closeNodesThatAreNotReady() {
  for (const NodeId id : cluster().nodes()) {
    const Node& node = cluster().node(id);
    if (node.ready == false)
      simulation_.setTaints(id, withTaints(node, {{"node.kubernetes.io/not-ready", "", "NoSchedule"}}));
  }
}

void ClusterModel::findPendingPods() {
  for (const PodPtr& pod : snapshot_.pods()) {
    if (!pod->node.empty() || pod->finished() || pod->terminating || pod->isDaemonOrStatic()) continue;
    if (pod->scheduling.gates.empty()) pending_.push_back(pod.get());
  }
  if (pending_.empty()) return;
  std::ranges::stable_sort(pending_, {},
                           [](const Pod* pod) { return std::pair(-pod->priority, pod->scheduling.created); });

  const std::vector<Domain> domains = domainsOf(snapshot_);
  const Gaps before = gaps_;
  Trial trial(*this, 0, {});
  for (const Pod* pod : pending_) {
    // The scheduler may know of something that Allot doesn't, so its own no counts.
    if (pod->scheduling.unschedulable || hasUnknownScheduler(snapshot_, simulation_, domains, *pod)) continue;
    if (!trial.start(*pod)) aboutToStart_.push_back(pod);
  }
  gaps_ = before;
}

std::vector<const Pod*> ClusterModel::evictableOn(NodeId node) const {
  std::vector<const Pod*> pods = cluster().podsOn(node);
  std::erase_if(pods, [](const Pod* pod) { return pod->terminating || pod->isDaemonOrStatic(); });
  // A rollback changes the order in which a node has its pods.
  std::ranges::sort(pods, {}, [](const Pod* pod) { return std::tie(pod->ns, pod->name); });
  return pods;
}

const NodePtr& ClusterModel::cordoned(NodeId node) {
  NodePtr& known = cordoned_[node];
  if (!known) {
    auto changed = withTaints(cluster().node(node), {{std::string(kCordonTaint), "", "NoSchedule"}});
    changed->unschedulable = true;
    known = std::move(changed);
  }
  return known;
}

std::shared_ptr<Node> withTaints(const Node& node, const std::vector<Taint>& taints) {
  auto changed = std::make_shared<Node>(node);
  changed->taints.insert(changed->taints.end(), taints.begin(), taints.end());
  return changed;
}

std::string zoneOf(const Node& node) {
  const std::string* zone = lookup(node.labels, kZoneLabel);
  return zone == nullptr ? "" : *zone;
}

int64_t copiesWithin(const Amounts& free, const Amounts& requests) {
  int64_t copies = free.contains(kPods) ? amountIn(free, kPods).value : INT32_MAX;
  for (const auto& [resource, amount] : requests) {
    if (amount > Amount()) copies = std::min(copies, amountIn(free, resource).value / amount.value);
  }
  return std::max<int64_t>(copies, 0);
}

Amounts roomBesideDaemons(const ClusterState& cluster, NodeId node) {
  Amounts room = cluster.node(node).allocatable;
  for (const Pod* pod : cluster.podsOn(node)) {
    if (!pod->isDaemonOrStatic()) continue;
    for (auto& [resource, amount] : room)
      amount = amount - (resource == kPods ? Amount(1) : amountIn(pod->effective->requests, resource));
  }
  return room;
}

}  // namespace allot::plans
