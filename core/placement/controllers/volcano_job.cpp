#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/model/notice_codes.h"
#include "core/placement/controllers/controller.h"
#include "core/placement/controllers/deletion_order.h"
#include "core/placement/controllers/gang.h"

namespace allot {
namespace {

/// All orders of up to four tasks.
constexpr int kMaxTaskOrders = 24;

class GangController final : public Controller {
 public:
  GangController(ControlPlane& plane, const std::vector<ControllerSpec>& tasks, Notices& notes)
      : Controller(plane), tasks_(tasks), notes_(notes), waiting_(tasks.size()) {}

  void reconcile() override {
    if (!std::exchange(hasBegun_, true)) begin();
    for (std::vector<Replica*>& replicas : waiting_)
      std::erase_if(replicas, [](const Replica* it) { return !it->waiting(); });
    std::erase_if(notes_, [](const Notice& note) { return note.code == notice::kDependsOnOrder; });

    std::vector<size_t> order(tasks_.size());
    std::iota(order.begin(), order.end(), 0);
    const std::vector<Replica*> queue = queueFor(order);
    plane().start(queue, ControlPlane::Preempt::No);
    const std::optional<Reason> unmet = unmetMinimum();
    if (!unmet) {
      minimum_.reset();
      return;
    }
    // A pod that did fit is Pending because of one that didn't, and gives that pod's reasons.
    const auto unplaced = std::ranges::find_if(queue, &Replica::waiting);
    Reasons ofPlaced = unplaced == queue.end() ? Reasons() : (*unplaced)->decision.reasons;
    ofPlaced[*unmet] = 0;
    std::vector<Decision> decisions;
    for (Replica* replica : queue) {
      decisions.push_back(replica->running() ? Decision{.reasons = ofPlaced} : replica->decision);
      plane().unschedule(*replica);
    }
    noteOrderThatFits(order);
    for (size_t i = 0; i < queue.size(); ++i) queue[i]->decision = std::move(decisions[i]);
  }

 private:
  void begin() {
    std::vector<int64_t> replicas;
    std::vector<const Pod*> running;
    for (size_t i = 0; i < tasks_.size(); ++i) {
      const ControllerSpec& task = tasks_[i];
      std::vector<Replica*> own = task.current;
      DeletionOrder(plane(), task.prototype.pod, own, 0).sort(own, {});
      for (; std::ssize(own) > task.replicas; own.pop_back()) remove(*own.back());
      while (std::ssize(own) < task.replicas) own.push_back(&want(task.prototype));
      for (Replica* replica : own) {
        if (replica->running()) {
          running.push_back(replica->pod);
        } else {
          waiting_[i].push_back(replica);
        }
      }
      replicas.push_back(task.replicas);
      mutableProgress().replicas += task.replicas;
    }
    if (!tasks_.empty()) minimum_.emplace(tasks_.front().workload, replicas, running);
  }

  /// The pods that make up each task's own minimum come first.
  std::vector<Replica*> queueFor(const std::vector<size_t>& order) const {
    std::vector<Replica*> queue;
    std::vector<Replica*> optional;
    for (const size_t task : order) {
      const int64_t needed = minimum_ ? minimum_->byTask()[task] : 0;
      for (int64_t i = 0; i < std::ssize(waiting_[task]); ++i)
        (i < needed ? queue : optional).push_back(waiting_[task][i]);
    }
    queue.insert(queue.end(), optional.begin(), optional.end());
    return queue;
  }

  std::optional<Reason> unmetMinimum() const {
    if (!minimum_) return std::nullopt;
    std::vector<int64_t> placedByTask;
    placedByTask.reserve(waiting_.size());
    for (const std::vector<Replica*>& replicas : waiting_)
      placedByTask.push_back(std::ranges::count_if(replicas, &Replica::running));
    return minimum_->unmetBy(placedByTask);
  }

  void noteOrderThatFits(std::vector<size_t> order) {
    // The reverse order comes first, so that it is tried however many tasks there are.
    std::ranges::reverse(order);
    for (int tried = 0; tried < kMaxTaskOrders && !std::ranges::is_sorted(order); ++tried) {
      const std::vector<Replica*> queue = queueFor(order);
      plane().start(queue, ControlPlane::Preempt::No);
      const bool fits = !unmetMinimum();
      for (Replica* replica : queue) plane().unschedule(*replica);
      if (fits) {
        std::vector<std::string> names;
        names.reserve(order.size());
        for (const size_t task : order) names.push_back(tasks_[task].workload.tasks[task].name);
        notes_.push_back({notice::kDependsOnOrder, std::nullopt,
                          fmt::format("the gang would fit with its tasks in another order: {}", join(names, ", "))});
        return;
      }
      std::ranges::prev_permutation(order);
    }
  }

  std::vector<ControllerSpec> tasks_;
  Notices& notes_;
  std::vector<std::vector<Replica*>> waiting_;  ///< By task.
  std::optional<GangMinimum> minimum_;          ///< Until it has been met.
  bool hasBegun_ = false;
};

}  // namespace

std::unique_ptr<Controller> makeGangController(ControlPlane& plane, const std::vector<ControllerSpec>& tasks,
                                               Notices& notes) {
  return std::make_unique<GangController>(plane, tasks, notes);
}

}  // namespace allot
