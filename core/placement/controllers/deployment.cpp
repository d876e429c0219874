#include <algorithm>

#include "core/placement/controllers/controller.h"
#include "core/placement/controllers/deletion_order.h"

namespace allot {
namespace {

/// The real controller sorts its pods again before each deletion. Past this many, they are sorted once.
constexpr size_t kMaxPodsToSortAgain = 200;

std::vector<Replica*> allOf(const ControllerSpec& spec) {
  std::vector<Replica*> all = spec.current;
  all.insert(all.end(), spec.outdated.begin(), spec.outdated.end());
  std::ranges::stable_sort(all, {}, [](const Replica* replica) { return replica->pod->name; });
  return all;
}

class DeploymentController final : public Controller {
 public:
  DeploymentController(ControlPlane& plane, ControllerSpec spec)
      : Controller(plane), spec_(std::move(spec)), order_(plane, spec_.prototype.pod, allOf(spec_), spec_.seed) {
    const UpdateStrategy& update = spec_.update;
    const int64_t replicas = spec_.replicas;
    mutableProgress().replicas = replicas;
    if (update.type == UpdateStrategy::Type::BlueGreen) {
      surge_ = replicas;
    } else {
      surge_ = update.surgeOf(replicas);
      unavailable_ = std::min(update.unavailableOf(replicas), replicas);
    }
    keptOutdated_ = std::min({update.partition.roundedUp(replicas), std::ssize(spec_.outdated), replicas});
  }

  void reconcile() override {
    if (!std::exchange(hasBegun_, true)) begin();
    countAgain();
    do {
      scaleUp();
      const int64_t preemptions = plane().preemptions();
      plane().start(waiting_);
      if (preemptions != plane().preemptions()) {
        countAgain();  // A new pod may have preempted an old one.
      } else {
        available_ += std::ranges::count_if(waiting_, &Replica::running);
        std::erase_if(waiting_, [](const Replica* replica) { return !replica->waiting(); });
      }
    } while (scaleDown());
    mutableProgress().notReplaced = std::ssize(outdated()) - keptOutdated_;
  }

 private:
  std::vector<Replica*>& current() { return spec_.current; }
  std::vector<Replica*>& outdated() { return spec_.outdated; }

  void sortForDeletion(std::vector<Replica*>& replicas, const std::vector<Replica*>& others) {
    if (order_.sort(replicas, others)) mutableProgress().choseAtRandom = true;
  }

  void scaleIn(std::vector<Replica*>& replicas, const std::vector<Replica*>& others, int64_t size) {
    if (std::ssize(replicas) <= size) return;
    sortForDeletion(replicas, others);
    for (; std::ssize(replicas) > size; replicas.pop_back()) remove(*replicas.back());
  }

  void begin() {
    if (spec_.update.type == UpdateStrategy::Type::Recreate) scaleIn(outdated(), current(), keptOutdated_);
    scaleIn(current(), outdated(), spec_.replicas - keptOutdated_);
    if (outdated().empty()) return;

    // The controller scales its old ReplicaSet to the new number of replicas before it starts to replace any pod.
    if (current().empty() && spec_.update.type == UpdateStrategy::Type::RollingUpdate &&
        spec_.workload.meta.kind == "Deployment") {
      scaleIn(outdated(), current(), spec_.replicas);
      if (!outdated().empty() && std::ssize(outdated()) < spec_.replicas) {
        const AdmittedPod& old = plane().prototypeLike(*outdated().front()->original);
        while (std::ssize(outdated()) < spec_.replicas) outdated().push_back(&want(old));
      }
    }
    plane().start(outdated());
  }

  void countAgain() {
    waiting_.clear();
    available_ = 0;
    availableOutdated_ = std::ranges::count_if(outdated(), &Replica::available);
    std::erase_if(current(), [](const Replica* replica) { return replica->state == Replica::State::Deleted; });
    for (Replica* replica : current()) {
      if (replica->waiting()) waiting_.push_back(replica);
      if (replica->available()) ++available_;
    }
    isSorted_ = false;
  }

  void scaleUp() {
    const int64_t wanted = std::min(spec_.replicas - keptOutdated_, spec_.replicas + surge_ - std::ssize(outdated()));
    while (std::ssize(current()) < wanted) waiting_.push_back(current().emplace_back(&want(spec_.prototype)));
  }

  /// Deletes as many outdated pods as the strategy allows now. Returns whether there were any.
  bool scaleDown() {
    if (std::ssize(outdated()) <= keptOutdated_) return false;
    const bool switchesAtOnce = spec_.update.type == UpdateStrategy::Type::BlueGreen;
    if (switchesAtOnce && available_ < spec_.replicas) return false;
    if (!waiting_.empty()) mutableProgress().surgeWaited = true;
    if (!std::exchange(isSorted_, true) || outdated().size() <= kMaxPodsToSortAgain)
      sortForDeletion(outdated(), current());

    // An old pod that isn't available may go where a new one is, even if too few are available in all.
    const int64_t minAvailable = spec_.replicas - unavailable_;
    const size_t before = outdated().size();
    for (; std::ssize(outdated()) > keptOutdated_; outdated().pop_back()) {
      Replica& next = *outdated().back();
      const int64_t counted = next.available() ? availableOutdated_ : std::ssize(outdated());
      if (available_ + counted <= minAvailable) break;
      if (next.available()) --availableOutdated_;
      remove(next);
    }
    return outdated().size() < before;
  }

  ControllerSpec spec_;
  DeletionOrder order_;
  int64_t surge_ = 0;
  int64_t unavailable_ = 0;
  int64_t keptOutdated_ = 0;
  bool hasBegun_ = false;
  bool isSorted_ = false;
  std::vector<Replica*> waiting_;  ///< Of the current replicas.
  int64_t available_ = 0;          ///< Of the current replicas.
  int64_t availableOutdated_ = 0;
};

}  // namespace

std::unique_ptr<Controller> makeDeploymentController(ControlPlane& plane, ControllerSpec spec) {
  return std::make_unique<DeploymentController>(plane, std::move(spec));
}

}  // namespace allot
