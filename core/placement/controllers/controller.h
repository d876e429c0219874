#pragma once

#include <memory>

#include "core/placement/controllers/control_plane.h"

namespace allot {

/// One template of a workload, and the pods that it has so far. What it refers to must outlive its controller.
struct ControllerSpec {
  const Workload& workload;
  const AdmittedPod& prototype;
  int64_t replicas = 0;
  UpdateStrategy update;
  std::vector<Replica*> current;   ///< Those that have the template.
  std::vector<Replica*> outdated;  ///< Those that have an older one.
  /// Where Kubernetes chooses at random, each seed chooses differently. With 0, the newest pod goes first.
  uint32_t seed = 0;
};

/// Does what one of Kubernetes' workload controllers would do.
class Controller {
 public:
  explicit Controller(ControlPlane& plane) : plane_(plane) {}
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  virtual ~Controller() = default;

  /// Goes as far as it can. It is called again whenever another pod has moved.
  virtual void reconcile() = 0;

  struct Progress {
    int64_t replicas = 0;      ///< How many pods it wants in the end.
    int64_t notReplaced = 0;   ///< Outdated pods that it has yet to replace.
    bool surgeWaited = false;  ///< A new pod had to wait for an old one to leave.
    bool choseAtRandom = false;
    /// Why it has stopped, where that is not a pod of its own that waits for a node.
    std::optional<Reason> heldBy;
  };
  const Progress& progress() const { return progress_; }
  /// The replicas that it has made, in order.
  const std::vector<Replica*>& made() const { return made_; }
  /// The pods of the snapshot that it has deleted, in order.
  const std::vector<const Replica*>& removed() const { return removed_; }
  /// One more replica than it was asked for.
  virtual Replica& wantAnother(const AdmittedPod& prototype) { return want(prototype); }

 protected:
  ControlPlane& plane() { return plane_; }
  Progress& mutableProgress() { return progress_; }
  Replica& want(const AdmittedPod& prototype, std::string name = "") {
    return *made_.emplace_back(&plane_.want(prototype, std::move(name)));
  }
  void start(Replica* replica) { plane_.start({&replica, 1}); }
  void remove(Replica& replica) {
    if (replica.holdsOriginal()) removed_.push_back(&replica);
    plane_.remove(replica);
  }

 private:
  ControlPlane& plane_;
  Progress progress_;
  std::vector<Replica*> made_;
  std::vector<const Replica*> removed_;
};

/// For a Deployment, and for every kind whose pods are interchangeable.
std::unique_ptr<Controller> makeDeploymentController(ControlPlane& plane, ControllerSpec spec);
std::unique_ptr<Controller> makeStatefulSetController(ControlPlane& plane, ControllerSpec spec);
/// It leaves the `drained` nodes alone.
std::unique_ptr<Controller> makeDaemonSetController(ControlPlane& plane, const ControllerSpec& spec,
                                                    const std::vector<std::string>& drained);
/// For a Volcano Job. It has one spec for each task, and adds to `notes` if another order of those would fit.
std::unique_ptr<Controller> makeGangController(ControlPlane& plane, const std::vector<ControllerSpec>& tasks,
                                               Notices& notes);

}  // namespace allot
