#include "core/sizing/trial/advice.h"

#include <fmt/core.h>

#include <utility>

#include "core/admission/admit.h"
#include "core/admission/quantities.h"
#include "core/placement/split.h"
#include "core/placement/what_if/plan.h"
#include "core/sizing/resized.h"
#include "shared/base/cancellation.h"

namespace allot {
namespace {

/// With more orders of the controllers' choices, a large cluster would take too long.
constexpr uint32_t kOrdersAlone = 3, kOrdersTogether = 2;

/// For a workload whose template is not known. It rolls out as its kind does by default.
Workload workloadLike(const SizingSubject& subject) {
  const Pod& newest = *subject.pods.front();
  Workload workload = workloadNamed(subject.ns, subject.owner);
  UnadmittedPod podTemplate{replacementOf(newest), resourceSpecOf(*newest.effective)};
  podTemplate.pod.effective = nullptr;
  podTemplate.pod.planned = true;
  podTemplate.pod.name = podTemplate.pod.uid = podTemplate.pod.cgroupUid = "";
  podTemplate.pod.scheduling.controllerName.clear();
  workload.tasks = {{"", std::move(podTemplate), std::ssize(subject.pods)}};
  workload.update = {.type = UpdateStrategy::Type::RollingUpdate, .maxUnavailable = {1}};
  if (subject.owner.kind == "Deployment") workload.update.maxSurge = workload.update.maxUnavailable = {25, true};
  return workload;
}

/// It has at least one replica, and in the end replaces all its pods, as it will once somebody scales it or deletes
/// those.
Workload patchedWorkload(const SizingSubject& subject, const PodSize& change) {
  Workload workload = resized(subject.object == nullptr ? workloadLike(subject) : *subject.object, change);
  workload.tasks.front().replicas = std::max<int64_t>(workload.tasks.front().replicas, 1);
  workload.statesReplicas = true;
  workload.update.paused = false;
  workload.update.partition = {};
  if (workload.update.type == UpdateStrategy::Type::None) workload.update.type = UpdateStrategy::Type::Recreate;
  return workload;
}

std::optional<std::string> harmIn(const Placement& placement) {
  if (!placement.preempt.empty())
    return fmt::format("its pods would preempt {}", counted(std::ssize(placement.preempt), "pod"));
  if (placement.fits()) return std::nullopt;
  if (placement.pending.empty()) return "its rollout would not finish";
  const PodPlacement& first = placement.pending.front();
  return fmt::format("its pods would {}: {}", first.created ? "stay Pending" : "not be made",
                     formatReasons(first.reasons));
}

class PatchTrials {
 public:
  explicit PatchTrials(const Snapshot& snapshot) : snapshot_(snapshot), inPlace_(snapshot, gaps_) {}

  void checkAlone(SizingAdvice& advice) {
    gaps_ = ofCluster_;
    if (const std::optional<std::string> harm = harmOf(advice)) {
      const PodSize whole = std::exchange(advice.change, onlyCuts(advice.change, advice.containers));
      if (advice.change.empty() || advice.change == whole || harmOf(advice)) return withhold(advice, *harm);
      advice.problem = "its patch only lowers figures, because with the higher ones " + *harm;
    }
    const SizingSubject& subject = advice.subject;
    if (subject.owner.kind != "Pod") workloadsOfKind(snapshot_, subject.owner.kind).notingGap(gaps_);
    gaps_.noteInput(snapshot_.notices);
    advice.verdict = gaps_.verdict(true);
    if (advice.verdict == Verdict::Unknown)
      advice.problem = "Allot can't tell whether its patch would work: " + gaps_.unknowns().front().text;
  }

  /// Those that fail are taken away, and the others then have more room, or less if one of those would have freed some.
  void checkTogether(std::vector<SizingAdvice*> all) {
    std::erase_if(all, [](const SizingAdvice* it) { return it->change.empty() || it->subject.owner.kind == "Pod"; });
    for (uint32_t seed = 0; seed < kOrdersTogether && all.size() > 1;) {
      std::vector<Workload> workloads;
      workloads.reserve(all.size());
      for (const SizingAdvice* advice : all) workloads.push_back(patchedWorkload(advice->subject, advice->change));
      const Plan result = play(workloads, seed);
      for (size_t i = 0; i < all.size(); ++i) {
        if (const auto harm = harmIn(result.placements[i])) withhold(*all[i], "beside the other patches " + *harm);
      }
      const bool allHold = std::erase_if(all, [](const SizingAdvice* it) { return it->change.empty(); }) == 0;
      seed = allHold ? seed + 1 : 0;
    }
  }

 private:
  static void withhold(SizingAdvice& advice, const std::string& harm) {
    advice.change.clear();
    advice.verdict = Verdict::No;
    advice.problem = "it gets no patch, because " + harm;
  }

  Plan play(std::span<const Workload> workloads, uint32_t seed) {
    throwIfCancelled();
    if (!simulation_) {
      gaps_ = {};
      simulation_.emplace(snapshot_, gaps_);
      ofCluster_ = gaps_;
    }
    return plan(snapshot_, *simulation_, {.workloads = workloads, .seed = seed}, {}, gaps_);
  }

  std::optional<std::string> harmOf(const SizingAdvice& advice) {
    const SizingSubject& subject = advice.subject;
    if (subject.owner.kind == "Pod") return harmOfResize(*subject.pods.front(), advice.change);
    const Workload workload = patchedWorkload(subject, advice.change);
    for (uint32_t seed = 0; seed < kOrdersAlone; ++seed) {
      const Plan result = play({&workload, 1}, seed);
      if (auto harm = harmIn(result.placements.front())) return harm;
      if (!result.choseAtRandom) break;
    }
    return std::nullopt;
  }

  std::optional<std::string> harmOfResize(const Pod& pod, const PodSize& change) {
    if (isStaticPod(pod)) return "it is a static pod";
    for (const Container& container : pod.effective->containers) {
      if (container.restartsOnResize && change.contains(container.name)) return "a resize would restart it";
    }
    const std::optional<std::string> problem = inPlace_.take(pod, change);
    return problem ? std::optional("it can't be resized in place: " + *problem) : std::nullopt;
  }

  const Snapshot& snapshot_;
  Gaps gaps_, ofCluster_;
  std::optional<Simulation> simulation_;
  ResizeRoom inPlace_;
};

bool hasPodResources(const SizingSubject& subject) {
  if (subject.object == nullptr) return subject.pods.front()->effective->hasPodResources;
  const Requirements& own = subject.object->tasks.front().podTemplate.resources.pod;
  return !own.requests.empty() || !own.limits.empty();
}

/// Why a workload can't have a patch, whatever that would set.
std::optional<std::string> whyNotPatchable(const SizingSubject& subject) {
  if (pathToPodSpec(subject.owner.kind).empty())
    return fmt::format("Allot makes no patch for a {}", subject.owner.kind);
  if (hasPodResources(subject)) return "it has resources at pod level, which a patch of its containers wouldn't change";
  return std::nullopt;
}

}  // namespace

void addCheckedPatches(const Snapshot& snapshot, std::vector<SizingAdvice>& all, const PatchOptions& options) {
  PatchTrials trials(snapshot);
  std::vector<SizingAdvice*> tried;
  for (SizingAdvice& advice : all) {
    advice.change = changeFor(advice.containers, options);
    if (advice.change.empty()) continue;
    if (auto reason = whyNotPatchable(advice.subject)) {
      advice.change.clear();
      advice.notes.push_back(std::move(*reason));
      continue;
    }
    if (advice.subject.object == nullptr && advice.subject.owner.kind != "Pod" && advice.containers.size() > 1)
      advice.notes.emplace_back("its template is not known, so check that it has each container of the patch");
    trials.checkAlone(advice);
    tried.push_back(&advice);
  }
  trials.checkTogether(std::move(tried));
}

}  // namespace allot
