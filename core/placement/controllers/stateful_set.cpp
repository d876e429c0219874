#include <fmt/core.h>

#include <algorithm>

#include "core/placement/controllers/controller.h"
#include "core/placement/scale_in.h"

namespace allot {
namespace {

class StatefulSetController final : public Controller {
 public:
  StatefulSetController(ControlPlane& plane, ControllerSpec spec)
      : Controller(plane), spec_(std::move(spec)), slots_(spec_.replicas) {
    mutableProgress().replicas = spec_.replicas;
    std::vector<Slot> unnumbered;
    for (Replica* replica : spec_.current) assign({replica, false}, unnumbered);
    for (Replica* replica : spec_.outdated) assign({replica, true}, unnumbered);
    // A pod in a file may have any name. It takes the first ordinal that is free.
    auto free = slots_.begin();
    for (const Slot& slot : unnumbered) {
      free = std::find_if(free, slots_.end(), [](const Slot& each) { return each.replica == nullptr; });
      if (free == slots_.end()) {
        condemned_.push_back(slot.replica);
      } else {
        *free = slot;
      }
    }
    std::ranges::stable_sort(condemned_, {}, [](const Replica* replica) { return ordinalOf(*replica->original); });
    for (size_t i = 0; i < slots_.size(); ++i) {
      if (slots_[i].replica == nullptr) fill(i);
    }
  }

  void reconcile() override {
    waitsFor_.reset();
    if (!inOrder()) scaleIn();
    startAll();
    if (!waitsFor_) {
      scaleIn();
      update();
    }
    mutableProgress().notReplaced = 0;
    for (size_t i = firstToUpdate(); i < slots_.size(); ++i)
      mutableProgress().notReplaced += slots_[i].outdated ? 1 : 0;
    // A pod that isn't ready holds nothing up where nothing is left to do. A pod that is held up says so itself.
    const bool hasWorkLeft = progress().notReplaced > 0 || !condemned_.empty();
    const bool anyWaits = std::ranges::any_of(slots_, [](const Slot& slot) { return slot.replica->waiting(); });
    mutableProgress().heldBy = hasWorkLeft && !anyWaits ? waitsFor_ : std::nullopt;
  }

  Replica& wantAnother(const AdmittedPod& prototype) override {
    Replica& replica = want(prototype, nameAt(slots_.size() + extra_++));
    if (inOrder() && waitsFor_) {
      refusalsOfNext_ = {*waitsFor_};
      replica.refusals = &refusalsOfNext_;
    }
    return replica;
  }

 private:
  struct Slot {
    Replica* replica = nullptr;
    bool outdated = false;
  };

  bool inOrder() const { return spec_.workload.startsInOrder; }
  size_t firstToUpdate() const { return spec_.update.partition.roundedUp(spec_.replicas); }
  std::string nameAt(size_t index) const {
    return fmt::format("{}-{}", spec_.workload.meta.name, spec_.workload.firstOrdinal + static_cast<int64_t>(index));
  }

  void assign(Slot slot, std::vector<Slot>& unnumbered) {
    const std::optional<int64_t> ordinal = ordinalOf(*slot.replica->original);
    const int64_t index = ordinal.value_or(0) - spec_.workload.firstOrdinal;
    if (ordinal && (index < 0 || index >= std::ssize(slots_))) {
      condemned_.push_back(slot.replica);
    } else if (ordinal && slots_[index].replica == nullptr) {
      slots_[index] = slot;
    } else {
      unnumbered.push_back(slot);
    }
  }

  /// Below the partition, a new pod still gets the old template.
  void fill(size_t index) {
    const bool getsOld = index < firstToUpdate() && !spec_.outdated.empty();
    const AdmittedPod& prototype = getsOld ? plane().prototypeLike(*spec_.outdated.front()->original) : spec_.prototype;
    slots_[index] = {&want(prototype, nameAt(index)), getsOld};
  }

  void replace(size_t index) {
    remove(*slots_[index].replica);
    fill(index);
  }

  void waitFor(const Replica& replica) {
    const std::string& name = replica.pod->name;
    waitsFor_ =
        Reason(reason::kWaitsForEarlierPod, name, fmt::format("the StatefulSet waits for {} to be ready", name));
  }

  void startAll() {
    std::vector<Replica*> replicas;
    for (size_t i = 0; i < slots_.size(); ++i) {
      const bool wasEvicted = slots_[i].replica->state == Replica::State::Wanted;
      if (wasEvicted && slots_[i].outdated && i >= firstToUpdate()) replace(i);
      replicas.push_back(slots_[i].replica);
    }
    if (!inOrder()) return plane().start(replicas);
    for (Replica* replica : replicas) {
      if (waitsFor_ && replica->state == Replica::State::Wanted) {
        replica->decision.reasons = {{*waitsFor_, 0}};
        continue;
      }
      start(replica);
      if (!waitsFor_ && !replica->available()) waitFor(*replica);
    }
  }

  void scaleIn() {
    for (; !condemned_.empty(); condemned_.pop_back()) remove(*condemned_.back());
  }

  /// Replaces one pod after another, from the highest ordinal down.
  void update() {
    for (size_t i = slots_.size(); i-- > firstToUpdate();) {
      if (slots_[i].outdated) {
        replace(i);
        start(slots_[i].replica);
      }
      if (slots_[i].replica->available()) continue;
      waitFor(*slots_[i].replica);
      return;
    }
  }

  ControllerSpec spec_;
  std::vector<Slot> slots_;          ///< By ordinal.
  std::vector<Replica*> condemned_;  ///< Those beyond the number of replicas. The last goes first.
  size_t extra_ = 0;
  std::optional<Reason> waitsFor_;
  std::vector<Reason> refusalsOfNext_;
};

}  // namespace

std::unique_ptr<Controller> makeStatefulSetController(ControlPlane& plane, ControllerSpec spec) {
  return std::make_unique<StatefulSetController>(plane, std::move(spec));
}

}  // namespace allot
