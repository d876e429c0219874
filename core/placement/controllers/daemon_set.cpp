#include <algorithm>

#include "core/placement/controllers/controller.h"

namespace allot {
namespace {

class DaemonSetController final : public Controller {
 public:
  DaemonSetController(ControlPlane& plane, const ControllerSpec& spec, const std::vector<std::string>& drained)
      : Controller(plane), prototype_(spec.prototype) {
    const ClusterState& cluster = plane.simulation().cluster();
    const Constraints& constraints = *prototype_.pod.constraints;
    std::map<NodeId, OnNode> byNode;
    const auto assign = [&](Replica* replica, Replica* OnNode::*member) {
      const std::optional<NodeId> node = cluster.find(replica->original->node);
      if (node && keepsDaemon(constraints, cluster.node(*node)) && byNode[*node].*member == nullptr) {
        byNode[*node].*member = replica;
      } else if (node || replica->original->node.empty()) {
        unwanted_.push_back(replica);
      }
    };
    for (Replica* replica : spec.current) assign(replica, &OnNode::current);
    for (Replica* replica : spec.outdated) assign(replica, &OnNode::outdated);

    const std::set<std::string_view> skipped(drained.begin(), drained.end());
    for (const NodeId id : cluster.nodes()) {
      OnNode pods = byNode[id];
      pods.node = id;
      if (skipped.contains(cluster.node(id).name)) continue;
      if (runsDaemon(constraints, cluster.node(id))) {
        nodes_.push_back(pods);
      } else if (pods.outdated != nullptr) {
        unwanted_.push_back(pods.outdated);  // The update deletes it, and the taint keeps a new one away.
      }
    }
    const int64_t desired = std::ssize(nodes_);
    mutableProgress().replicas = desired;
    surge_ = spec.update.surgeOf(desired);
    unavailable_ = spec.update.unavailableOf(desired);
  }

  void reconcile() override {
    for (Replica* replica : std::exchange(unwanted_, {})) {
      // A pod that has no node is tried again below, on the node that it is for.
      if (replica->original->node.empty()) {
        plane().remove(*replica);
      } else {
        remove(*replica);
      }
    }
    // First come the nodes that have no working pod to lose.
    int64_t inProgress = 0;
    for (OnNode& pods : nodes_) {
      const bool isUntouched = pods.current == nullptr && pods.outdated != nullptr && pods.outdated->available();
      if (isUntouched) continue;
      const bool isDone = bringUp(pods);
      if (!isDone && (surge_ == 0 || pods.outdated != nullptr)) ++inProgress;
    }
    const int64_t limit = surge_ > 0 ? surge_ : unavailable_;
    for (OnNode& pods : nodes_) {
      if (pods.current == nullptr && inProgress < limit && !bringUp(pods)) ++inProgress;
    }

    Progress& progress = mutableProgress();
    progress.notReplaced = std::ranges::count_if(nodes_, [](const OnNode& pods) { return pods.outdated != nullptr; });
    const auto waits = [](const OnNode& pods) { return pods.current != nullptr && pods.current->waiting(); };
    progress.heldBy.reset();
    if (progress.notReplaced > 0 && std::ranges::none_of(nodes_, waits)) {
      progress.heldBy = Reason(reason::kRolloutStuck, "", "the rollout waits for pods of the new template to be ready");
    }
  }

 private:
  struct OnNode {
    NodeId node = 0;
    Replica* current = nullptr;
    Replica* outdated = nullptr;
  };

  void removeOutdated(OnNode& pods) {
    if (pods.outdated != nullptr) remove(*std::exchange(pods.outdated, nullptr));
  }

  /// Returns whether the node then has an available pod of the new template.
  bool bringUp(OnNode& pods) {
    const bool oldServesMeanwhile = surge_ > 0 && pods.outdated != nullptr && pods.outdated->available();
    if (!oldServesMeanwhile) removeOutdated(pods);
    if (pods.current == nullptr) {
      pods.current = &want(prototype_);
      pods.current->pinnedNode = pods.node;
    }
    start(pods.current);
    if (pods.current->available()) removeOutdated(pods);
    return pods.current->available();
  }

  const AdmittedPod& prototype_;
  std::vector<OnNode> nodes_;
  std::vector<Replica*> unwanted_;
  int64_t surge_ = 0;
  int64_t unavailable_ = 0;
};

}  // namespace

std::unique_ptr<Controller> makeDaemonSetController(ControlPlane& plane, const ControllerSpec& spec,
                                                    const std::vector<std::string>& drained) {
  return std::make_unique<DaemonSetController>(plane, spec, drained);
}

}  // namespace allot
