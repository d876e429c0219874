#include "core/findings/finding.h"
#include "core/model/kinds/workload.h"
#include "core/placement/split.h"
#include "core/scaling/forecast.h"
#include "shared/base/error.h"

namespace allot {
namespace {

Subject subjectOf(const Schedule& schedule) { return {schedule.meta.key(), "", schedule.meta.ns}; }

std::string adviceAgainst(std::string_view manager, std::string_view field) {
  if (contains(manager, "argocd")) {
    return fmt::format(
        "In the Argo CD Application, list /spec/{} under ignoreDifferences, and set RespectIgnoreDifferences=true in "
        "syncOptions.",
        field);
  }
  if (contains(manager, "helm-controller"))
    return fmt::format("In the HelmRelease, list /spec/{} under driftDetection.ignore.", field);
  if (contains(manager, "keda"))
    return "KEDA owns the size: give the ScaledObject a cron trigger, or raise its minReplicaCount, in place of this "
           "schedule.";
  return fmt::format("Leave spec.{} out of what {} applies.", field,
                     contains(manager, "kustomize-controller") ? "Flux" : "it");
}

void checkTarget(const Snapshot& snapshot, const ScaleTargets& targets, const Schedule& schedule,
                 const ByName<std::string>& autoscaled, std::vector<Finding>& findings) {
  if (const std::string* hpa = lookup(autoscaled, keyOf(schedule.meta.ns, schedule.target))) {
    findings.push_back({"schedule-fights-hpa",
                        Severity::Warning,
                        subjectOf(schedule),
                        fmt::format("It scales {} {}, and so does the HPA {}: the two will fight", schedule.target.kind,
                                    schedule.target.name, *hpa),
                        "Point scaleTargetRef at the HorizontalPodAutoscaler, whose minimum it then moves.",
                        {{"hpa", *hpa}}});
    return;
  }
  for (const auto& [job, progress] : schedule.progress.jobs) {
    if (progress.result != "Failed") continue;
    findings.push_back(
        {"schedule-failing",
         Severity::Warning,
         subjectOf(schedule),
         fmt::format("Job {} fails: {}", job, progress.message),
         "It is tried again until a later firing replaces it. Check the target, and the aggregator's rights.",
         {{"job", job}}});
    break;
  }

  const Hpa* hpa = schedule.target.kind == kHpaKind ? targets.findHpa(schedule.meta.ns, schedule.target.name) : nullptr;
  const Workload* workload = targets.findWorkload(schedule.meta.ns, schedule.target);
  if (!schedule.progress.applied || (hpa == nullptr && workload == nullptr)) return;
  const int64_t size = hpa != nullptr ? hpa->bounds.min : workload->tasks.front().replicas;
  const std::string manager = hpa != nullptr ? hpa->manager : workload->manager,
                    field = hpa != nullptr ? "minReplicas" : "replicas";
  if (size == schedule.progress.applied || manager == "allot") return;
  findings.push_back({"schedule-undone",
                      Severity::Warning,
                      subjectOf(schedule),
                      fmt::format("Its last firing set {} to {}, and {} has made that {}", field,
                                  *schedule.progress.applied, manager.empty() ? "something" : manager, size),
                      adviceAgainst(manager, field),
                      {{"manager", manager}, {"set", Amount(*schedule.progress.applied)}, {"found", Amount(size)}},
                      snapshot.time,
                      snapshot.origin == Origin::Files ? 0s : 2s});
}

bool autoscales(const Snapshot& snapshot) {
  const auto isAutoscaler = [](const PodPtr& pod) {
    return contains(pod->owner.name, "cluster-autoscaler") || pod->owner.name == "karpenter";
  };
  const auto isProvisioned = [](const auto& node) { return node.second->labels.contains("karpenter.sh/nodepool"); };
  return snapshot.nodesAutoscale || std::ranges::any_of(snapshot.pods(), isAutoscaler) ||
         std::ranges::any_of(snapshot.nodes(), isProvisioned);
}

Finding describe(const FiringForecast& it, bool autoscaled) {
  const Firing& firing = it.firing;
  const bool needsNodes = it.verdict == Verdict::NeedsNodes;
  Finding finding{"forecast-shortfall",
                  needsNodes && autoscaled ? Severity::Info : Severity::Warning,
                  subjectOf(*firing.schedule),
                  fmt::format("At {}, job {}: {} of {} won't fit: {}", formatLocal(firing.time, firing.zone),
                              firing.job->name, it.pending, it.pending + it.running, formatReasons(it.reasons)),
                  "Raise the quota or the subset's bound, or lower targetSize: more nodes alone won't help.",
                  {{"time", formatTime(firing.time)},
                   {"verdict", std::string(nameOf(it.verdict))},
                   {"pending", Amount(it.pending)},
                   {"nodesNeeded", unitOf<Amount>(it.nodesNeeded)}}};
  if (needsNodes) {
    finding.advice =
        (it.nodesNeeded ? fmt::format("It takes {} like {}", counted(*it.nodesNeeded, "more node"), it.like)
                        : "It takes nodes of a kind that the cluster lacks now") +
        (autoscaled ? ": fire early enough for the autoscaler to bring them." : ".");
  }
  return finding;
}

}  // namespace

std::vector<Finding> checkSchedules(const Snapshot& snapshot) {
  std::vector<Finding> findings;
  const Index<Schedule> schedules = snapshot.all<Schedule>().seenSoFar();
  if (schedules.empty()) return findings;
  Gaps gaps;  // A target that is not seen gives no finding.
  const ScaleTargets targets(snapshot, gaps);
  const ByName<std::string> autoscaled = targets.hpasByTarget();
  for (const Schedule& schedule : schedules) checkTarget(snapshot, targets, schedule, autoscaled, findings);
  if (snapshot.nodes().empty()) return findings;  // Manifests alone say nothing about room.

  const Forecast day = forecast(snapshot, findZone(snapshot.timeZone), snapshot.time, snapshot.time + 24h);
  std::map<const Schedule*, const FiringForecast*> worst;
  for (const FiringForecast& it : day.prospects) {
    const FiringForecast*& known = worst[it.firing.schedule];
    if (it.pending > 0 && (known == nullptr || it.verdict > known->verdict)) known = &it;
  }
  const bool growsItself = autoscales(snapshot);
  for (const auto& entry : worst) {
    if (entry.second != nullptr) findings.push_back(describe(*entry.second, growsItself));
  }
  return findings;
}

}  // namespace allot
