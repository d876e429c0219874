#include "core/placement/what_if/node_template.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/placement/controllers/prototype.h"
#include "shared/base/cancellation.h"

namespace allot {
namespace {

/// The kubelet's default, for a node in a file that doesn't state its own.
constexpr Amount kDefaultMaxPods(110);

/// The DaemonSet controller pins each pod to its node with a `matchFields` requirement.
Pod unpinned(Pod pod) {
  auto constraints = std::make_shared<Constraints>(*pod.constraints);
  for (NodeSelectorTerm& term : constraints->nodeAffinity) term.fields.clear();
  std::erase_if(constraints->nodeAffinity, [](const NodeSelectorTerm& term) { return term.labels.empty(); });
  pod.constraints = std::move(constraints);
  return pod;
}

/// Such a taint is about the state of one machine, and a new one doesn't have it.
bool isTemporary(const Taint& taint) {
  return taint.key.starts_with("node.kubernetes.io/") || contains(taint.key, "ClusterAutoscaler");
}

std::vector<Pod> daemonsOf(const Snapshot& snapshot, std::span<const Workload> applied, Gaps& gaps) {
  ByName<std::vector<const Pod*>> podsByDaemonSet;
  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->owner.kind == "DaemonSet" && pod->active())
      podsByDaemonSet[pod->ns + "/" + pod->owner.name].push_back(pod.get());
  }
  ByName<Pod> daemons;
  for (const auto& [key, pods] : podsByDaemonSet) daemons[key] = unpinned(*pods.front());
  // A DaemonSet may have no pod yet, and its template may have changed since it made the pods that it has.
  for (const Workload& daemonSet : workloadsOfKind(snapshot, "DaemonSet").notingGap(gaps)) {
    const std::string key = daemonSet.meta.qualifiedName();
    Notices unused;
    daemons[key] =
        prototypeOf(snapshot, daemonSet, daemonSet.tasks.front(), podsByDaemonSet[key], gaps, unused).admitted.pod;
  }
  for (const Workload& workload : applied) {
    if (workload.meta.kind == "DaemonSet") daemons.erase(workload.meta.qualifiedName());
  }
  std::vector<Pod> pods;
  pods.reserve(daemons.size());
  for (auto& entry : daemons) pods.push_back(std::move(entry.second));
  return pods;
}

/// A node's copy has that node's static pods. One from a file is taken to have those that every worker has.
std::vector<Pod> staticPodsOf(const Snapshot& snapshot, const std::string& like) {
  const bool exists = snapshot.node(like) != nullptr;
  ByName<std::pair<const Pod*, int64_t>> byManifest;
  int64_t nodes = 0;
  for (const auto& [name, node] : snapshot.nodes()) {
    if (exists ? name != like : node->labels.contains("node-role.kubernetes.io/control-plane")) continue;
    ++nodes;
    for (const Pod* pod : snapshot.podsOn(name)) {
      const std::string key = staticManifestOf(*pod);
      if (key.empty()) continue;
      ++byManifest.try_emplace(key, pod, 0).first->second.second;
    }
  }
  std::vector<Pod> pods;
  for (const auto& [key, seen] : byManifest) {
    if (seen.second >= nodes) pods.push_back(*seen.first);
  }
  return pods;
}

Node asNew(Node node) {
  node.unschedulable = false;
  node.ready = true;
  node.images.clear();
  std::erase_if(node.taints, isTemporary);
  std::erase_if(node.softTaints, isTemporary);
  return node;
}

}  // namespace

NodeTemplate::NodeTemplate(const Snapshot& snapshot, Node like, std::span<const Workload> applied, Gaps& gaps)
    : like_(asNew(std::move(like))),
      daemons_(std::make_shared<const std::vector<Pod>>(daemonsOf(snapshot, applied, gaps))),
      staticPods_(staticPodsOf(snapshot, like_.name)) {}

NodeTemplate::NodeTemplate(const Snapshot& snapshot, Node like, const NodeTemplate& sibling)
    : like_(asNew(std::move(like))), daemons_(sibling.daemons_), staticPods_(staticPodsOf(snapshot, like_.name)) {}

NodeId NodeTemplate::addOne(Simulation& simulation, int64_t& number, std::deque<Pod>& pods) const {
  throwIfCancelled();
  auto node = std::make_shared<Node>(like_);
  do {
    node->name = fmt::format("{}-new-{}", like_.name, number++);
  } while (simulation.cluster().find(node->name));
  node->labels["kubernetes.io/hostname"] = node->name;
  const NodeId id = simulation.addNode(node);
  fill(simulation, id, pods);
  return id;
}

void NodeTemplate::fill(Simulation& simulation, NodeId id, std::deque<Pod>& pods) const {
  const Node& node = simulation.cluster().node(id);
  const auto bindCopyOf = [&](const Pod& model) {
    Pod& pod = pods.emplace_back(model);
    pod.name = model.owner.name + "-" + node.name;
    pod.node = node.name;
    pod.planned = true;
    // The node comes with this pod. No other may take its room by preempting it.
    pod.priority = INT32_MAX;
    simulation.bind(pod, id);
  };
  for (const Pod& daemon : *daemons_) {
    if (runsDaemon(*daemon.constraints, node)) bindCopyOf(daemon);
  }
  for (const Pod& pod : staticPods_) bindCopyOf(pod);
}

std::vector<std::string> NodeTemplate::addTo(Simulation& simulation, int64_t count) {
  addedPods_.clear();
  std::vector<std::string> names;
  for (int64_t number = 1; std::ssize(names) < count;) {
    const NodeId added = addOne(simulation, number, addedPods_);
    names.push_back(simulation.cluster().node(added).name);
  }
  return names;
}

std::string staticManifestOf(const Pod& pod) {
  const bool isStatic = pod.cgroupUid != pod.uid || pod.scheduling.controllerKind == "Node";
  if (!pod.active() || !isStatic) return "";
  std::string key = pod.key();
  if (key.ends_with(pod.node)) key.resize(key.size() - pod.node.size());
  return key;
}

bool needsOwnNode(const Pod& pod) {
  const auto selectsItself = [&](const PodAffinityTerm& term) {
    return term.selector && matches(*term.selector, pod.labels);
  };
  return !pod.constraints->hostPorts.empty() || std::ranges::any_of(pod.constraints->antiAffinity, selectsItself);
}

int64_t podsPerNewNode(const Snapshot& snapshot, const Node& node, const Pod& pod) {
  Amounts free = node.allocatable;
  int64_t copies = free.emplace(kPods, kDefaultMaxPods).first->second.value;
  for (const Pod* resident : snapshot.podsOn(node.name)) {
    if (!resident->isDaemonOrStatic() || resident->finished()) continue;
    for (const auto& [resource, amount] : resident->effective->requests) free[resource] = free[resource] - amount;
    --copies;
  }
  if (needsOwnNode(pod)) copies = std::min<int64_t>(copies, 1);
  for (const auto& [resource, amount] : pod.effective->requests) {
    if (amount > Amount()) copies = std::min(copies, amountIn(free, resource).value / amount.value);
  }
  return copies;
}

}  // namespace allot
