#include "core/placement/what_if/workload_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/kinds/templates.h"
#include "core/model/notice_codes.h"
#include "core/placement/caveats.h"
#include "core/placement/controllers/gang.h"
#include "core/placement/scale_in.h"
#include "core/placement/what_if/validation.h"
#include "shared/base/error.h"

namespace allot {
namespace {

using Type = UpdateStrategy::Type;

Amounts countsOf(const Workload& workload) {
  return workload.gang ? countsOfOne("Job", "batch.volcano.sh") : countsOfOneWorkload(workload.meta.kind);
}

}  // namespace

WorkloadPlan::WorkloadPlan(ControlPlane& plane, const Workload& workload, const Change& change,
                           const PlanOptions& options, ReplicaCounts& replicaCounts, int64_t& podsLeft)
    : plane_(plane),
      workload_(workload),
      change_(change),
      options_(options),
      podsLeft_(podsLeft),
      placement_{workload.meta.ns, workload.identity()},
      pods_(plane.podsOf(workload)) {
  placement_.existing = std::ssize(pods_);
  const Workload* live =
      workload.gang ? nullptr : findWorkload(plane.snapshot(), workload.meta.ns, workload.identity(), plane.gaps());
  std::vector<ControllerSpec> specs;
  specs.reserve(workload.tasks.size());
  for (const Workload::Task& task : workload.tasks) specs.push_back(specOf(task, live, replicaCounts));

  if (workload.gang && !options.max) {
    controllers_.push_back(makeGangController(plane, specs, placement_.notes));
    return;
  }
  for (ControllerSpec& spec : specs) {
    if (isDaemonSet()) {
      controllers_.push_back(makeDaemonSetController(plane, spec, change.drained));
      takeFromLimit(controllers_.back()->progress().replicas - std::ssize(spec.current));
    } else if (workload.meta.kind == "StatefulSet") {
      controllers_.push_back(makeStatefulSetController(plane, std::move(spec)));
    } else {
      controllers_.push_back(makeDeploymentController(plane, std::move(spec)));
    }
  }
}

void WorkloadPlan::takeFromLimit(int64_t pods) {
  if (pods > podsLeft_) {
    fail(Fault::TooLarge, "{} {}: more than the limit of {} pods to place", workload_.meta.kind, workload_.meta.name,
         kMaxPlaced);
  }
  podsLeft_ -= std::max<int64_t>(pods, 0);
}

ControllerSpec WorkloadPlan::specOf(const Workload::Task& task, const Workload* live, ReplicaCounts& replicaCounts) {
  std::vector<const Pod*> pods = pods_;
  if (workload_.gang) std::erase_if(pods, [&](const Pod* pod) { return !isOfTask(*pod, task); });
  Prototype& prototype =
      prototypes_.emplace_back(prototypeOf(plane_.snapshot(), workload_, task, pods, plane_.gaps(), placement_.notes));
  ControllerSpec spec{.workload = workload_,
                      .prototype = prototype.admitted,
                      .replicas = replicaCounts.of(workload_, task, live, std::ssize(pods), placement_.notes),
                      .update = workload_.update,
                      .seed = change_.seed};
  if (const std::optional<Reason> refusal = refusalOfObject(live, prototype)) refuseObject(*refusal, spec, prototype);
  if (!prototype.outdated.empty()) chooseStrategy(spec, prototype);
  if (!isDaemonSet()) takeFromLimit(spec.replicas - std::ssize(prototype.current));
  for (const Pod* pod : prototype.current) spec.current.push_back(&plane_.adopt(*pod));
  for (const Pod* pod : prototype.outdated) spec.outdated.push_back(&plane_.adopt(*pod));

  const Pod& pod = prototype.admitted.pod;
  if (const Policy* policy = plane_.scheduler().policyFor(pod)) {
    placement_.policy = policy->meta.name;
    notePolicyProblems(plane_.scheduler().policies(), *policy, pod, placement_.notes);
    if (std::ssize(pods) > spec.replicas && !followsDeletionCost(workload_.identity())) {
      addOnce(placement_.notes,
              {notice::kPolicyProblem, std::nullopt,
               "a " + workload_.meta.kind + " ignores deletion costs, so it doesn't scale in by the policy's order"});
    }
  }
  return spec;
}

std::optional<Reason> WorkloadPlan::refusalOfObject(const Workload* live, const Prototype& prototype) {
  const Meta& meta = workload_.meta;
  if (std::optional<Reason> error = validationErrorOf(workload_, live)) return error;
  if (!prototype.outdated.empty() && (meta.kind == "Pod" || meta.kind == "Job")) {
    return Reason(reason::kImmutableField, "spec",
                  fmt::format("a {} that exists can't be changed like that; delete it first", meta.kind));
  }

  // A Volcano Job comes here once for each of its tasks.
  if (live == nullptr && pods_.empty() && prototypes_.size() == 1) {
    if (std::optional<Reason> refusal = plane_.quotas().apply({meta.ref(), countsOf(workload_)})) return refusal;
  }
  const bool isNewRevision = prototype.current.empty() && (live == nullptr || !prototype.outdated.empty());
  if (meta.kind != "Deployment" || !isNewRevision) return std::nullopt;
  return plane_.quotas().apply({meta.ref(), countsOfOneWorkload("ReplicaSet")});
}

/// The workload then stays as it is.
void WorkloadPlan::refuseObject(const Reason& why, ControllerSpec& spec, Prototype& prototype) {
  addOnce(placement_.notes, noticeOfRefusal(why));
  prototype.admitted.refusals = {why};
  prototype.current.insert(prototype.current.end(), prototype.outdated.begin(), prototype.outdated.end());
  prototype.outdated.clear();
  spec.replicas = std::max(spec.replicas, std::ssize(prototype.current));
  refusal_ = why;
}

void WorkloadPlan::chooseStrategy(ControllerSpec& spec, Prototype& prototype) {
  UpdateStrategy& update = spec.update;
  // A CronJob's next run has the new template, and by then today's pods have ended.
  if (workload_.meta.kind == "CronJob") update = {.type = Type::Recreate};
  if (update.type == Type::None || update.paused) {
    placement_.notes.push_back(
        {notice::kRolloutHeld, std::nullopt,
         fmt::format("its {} keep the old template, because {}", counted(std::ssize(prototype.outdated), "pod"),
                     update.paused ? "it is paused" : "it doesn't replace pods by itself")});
    if (update.paused && prototype.current.empty())
      prototype.admitted = plane_.prototypeLike(*prototype.outdated.front());
    prototype.current.insert(prototype.current.end(), prototype.outdated.begin(), prototype.outdated.end());
    prototype.outdated.clear();
    return;
  }
  placement_.rollout = {.strategy = update.type};
  if (!workload_.unmodelled.empty()) {
    plane_.gaps().note(attributedTo(
        workload_.meta.ref(), {notice::kNotModelled, std::nullopt, "Allot doesn't model " + workload_.unmodelled}));
  }
  if (change_.withoutSurge) {
    update = {.type = Type::Recreate, .maxUnavailable = {100, true}, .partition = update.partition};
  }
}

void WorkloadPlan::explain() {
  Simulation& simulation = plane_.simulation();
  Pod pod = prototypes_.front().admitted.pod;
  pod.planned = true;
  if (workload_.meta.kind != "Pod")
    pod.name = fmt::format("{}-{}", workload_.meta.name, workload_.firstOrdinal + placement_.existing);
  placement_.feasible.emplace();
  for (const NodeId node : simulation.feasibleNodes(pod))
    placement_.feasible->push_back(simulation.cluster().node(node).name);
  placement_.scores = simulation.scoresOf(pod);
}

void WorkloadPlan::addWhileTheyFit(Controller& controller, const AdmittedPod& prototype) {
  for (; podsLeft_ > 0; --podsLeft_) {
    Replica* replica = &controller.wantAnother(prototype);
    plane_.start({&replica, 1}, ControlPlane::Preempt::No);
    if (replica->running()) continue;
    placement_.limitedBy = replica->decision.reasons;
    plane_.remove(*replica);
    return;
  }
  placement_.limitedBy =
      Reasons{{{reason::kCountingLimit, "", fmt::format("counting stops at {} pods", kMaxPlaced)}, 0}};
}

void WorkloadPlan::reconcile() {
  if (movesAtLastTry_ == plane_.moves()) return;
  const bool isFirst = !movesAtLastTry_;
  if (isFirst && options_.explain && !prototypes_.empty()) explain();
  for (size_t i = 0; i < controllers_.size(); ++i) {
    controllers_[i]->reconcile();
    if (isFirst && options_.max && !isDaemonSet()) addWhileTheyFit(*controllers_[i], prototypes_[i].admitted);
  }
  movesAtLastTry_ = plane_.moves();
}

bool WorkloadPlan::choseAtRandom() const {
  return std::ranges::any_of(controllers_, [](const auto& controller) { return controller->progress().choseAtRandom; });
}

void WorkloadPlan::describeRollout(const Controller& controller) {
  const Controller::Progress& progress = controller.progress();
  const Prototype& prototype = prototypes_.front();
  PlannedRollout& rollout = *placement_.rollout;
  rollout.replicas = progress.replicas;
  for (const Pod* pod : prototype.current) rollout.updated += plane_.adopt(*pod).running() ? 1 : 0;
  for (const Replica* replica : controller.made()) {
    if (replica->running() && replica->refusals == &prototype.admitted.refusals) ++rollout.updated;
  }
  rollout.complete = progress.notReplaced == 0 && placement_.missing == 0;
  if (!rollout.complete) {
    placement_.missing = std::max<int64_t>({placement_.missing, progress.replicas - rollout.updated, 1});
    placement_.requestsAfter.clear();
    addRequests(placement_.requestsAfter, prototype.admitted.pod, progress.replicas);
  } else if (progress.surgeWaited) {
    placement_.notes.push_back({notice::kSurgeDoesNotFit, std::nullopt,
                                "its surge pods don't fit beside the old ones, so it has fewer available pods than "
                                "replicas while it rolls out"});
  }
}

Placement WorkloadPlan::finish(Listing& listing) {
  // When the question is about a Pod itself, the answer says where it would go.
  const auto pendingPods =
      workload_.meta.kind == "Pod" ? Listing::PendingPods::Always : Listing::PendingPods::IfTheyStay;
  const auto list = [&](const Replica& replica) {
    listing.addResult(placement_, replica, pendingPods);
    if (replica.state != Replica::State::Deleted) addRequests(placement_.requestsAfter, *replica.pod);
  };
  for (const Pod* pod : pods_) {
    addRequests(placement_.requestsBefore, *pod);
    list(plane_.adopt(*pod));
  }
  std::optional<Reason> heldBy = refusal_;
  for (const auto& controller : controllers_) {
    for (const Replica* replica : controller->removed()) Listing::addRemoval(placement_, *replica);
    for (const Replica* replica : controller->made()) list(*replica);
    if (controller->progress().heldBy) heldBy = controller->progress().heldBy;
  }
  if (heldBy && placement_.missing == 0) {
    placement_.pending.push_back({.reasons = {{*heldBy, 0}}, .created = false});
    placement_.missing = 1;
  }
  if (placement_.rollout) describeRollout(*controllers_.front());
  return std::move(placement_);
}

}  // namespace allot
