// schedule-undone: something has changed the size that a schedule's last firing set.

#include <fmt/core.h>

#include "core/findings/check.h"
#include "core/scaling/scale.h"

namespace allot {
namespace {

/// A schedule's status and its target come through separate watches, so they may disagree for a moment.
constexpr Duration kWatchTimeout = 2s;

/// The field of its target that a schedule sets.
struct ScaledField {
  std::string_view name;
  int64_t value = 0;
  std::string manager;  ///< The field manager that wrote it last.
};

/// Empty where the target is not found.
std::optional<ScaledField> scaledFieldOf(const ScaleTargets& targets, const Schedule& schedule) {
  if (schedule.target.kind == kHpaKind) {
    const Hpa* hpa = targets.findHpa(schedule.meta.ns, schedule.target.name);
    if (hpa == nullptr) return std::nullopt;
    return ScaledField{"minReplicas", hpa->bounds.min, hpa->manager};
  }
  const Workload* workload = targets.findWorkload(schedule.meta.ns, schedule.target);
  if (workload == nullptr) return std::nullopt;
  return ScaledField{"replicas", workload->tasks.front().replicas, workload->manager};
}

/// The setting that makes the field's manager leave it alone.
std::string adviceFor(const ScaledField& field) {
  if (contains(field.manager, "argocd")) {
    return fmt::format(
        "In the Argo CD Application, list /spec/{} under ignoreDifferences, and set RespectIgnoreDifferences=true in "
        "syncOptions.",
        field.name);
  }
  if (contains(field.manager, "helm-controller")) {
    return fmt::format("In the HelmRelease, list /spec/{} under driftDetection.ignore.", field.name);
  }
  if (contains(field.manager, "keda")) {
    return "KEDA owns the size: give the ScaledObject a cron trigger, or raise its minReplicaCount, in place of this "
           "schedule.";
  }
  return fmt::format("Leave spec.{} out of what {} applies.", field.name,
                     contains(field.manager, "kustomize-controller") ? "Flux" : "it");
}

}  // namespace

void checkScheduleUndone(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  const ScaleTargets targets(snapshot, output.gaps);
  for (const Schedule& schedule : snapshot.all<Schedule>().notingGap(output.gaps)) {
    if (!schedule.progress.applied) continue;
    const int64_t applied = *schedule.progress.applied;
    const std::optional<ScaledField> field = scaledFieldOf(targets, schedule);
    if (!field || field->value == applied || field->manager == "allot") continue;
    if (targets.competingHpa(schedule) != nullptr) continue;  // schedule-fights-hpa reports this.
    output.findings.push_back(
        {.type = "schedule-undone",
         .severity = Severity::Warning,
         .subject = subjectOf(schedule.meta),
         .message = fmt::format("Its last firing set {} to {}, and {} has made that {}", field->name, applied,
                                field->manager.empty() ? "something" : field->manager, field->value),
         .advice = adviceFor(*field),
         .evidence = {{"manager", field->manager}, {"set", Amount(applied)}, {"found", Amount(field->value)}},
         .observed = snapshot.time,
         .timeout = unlessFromFiles(snapshot, kWatchTimeout)});
  }
}

}  // namespace allot
