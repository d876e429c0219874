#include "core/findings/finding.h"
#include "core/model/workload.h"
#include "core/placement/placer.h"
#include "core/scaling/forecast.h"
#include "shared/base/error.h"

namespace allot {
namespace {

Subject subjectOf(const Rule& rule) { return {rule.meta.key(), "", rule.meta.ns}; }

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

void checkTarget(const Snapshot& snapshot, const Rule& rule, const ByName<std::string>& autoscaled,
                 std::vector<Finding>& findings) {
  const auto& schedule = std::get<Schedule>(rule.body);
  if (const std::string* hpa = lookup(autoscaled, keyOf(rule.meta.ns, schedule.target))) {
    findings.push_back({"schedule-fights-hpa",
                        Severity::Warning,
                        subjectOf(rule),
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
         subjectOf(rule),
         fmt::format("Job {} fails: {}", job, progress.message),
         "It is tried again until a later firing replaces it. Check the target, and the aggregator's rights.",
         {{"job", job}}});
    break;
  }

  const Hpa* hpa =
      schedule.target.kind == kHpaKind ? findHpa(*snapshot.rules, rule.meta.ns, schedule.target.name) : nullptr;
  const Workload* workload = findWorkload(*snapshot.rules, rule.meta.ns, schedule.target);
  if (!schedule.progress.applied || (hpa == nullptr && workload == nullptr)) return;
  const int64_t size = hpa != nullptr ? hpa->bounds.min : workload->tasks.front().replicas;
  const std::string manager = hpa != nullptr ? hpa->manager : workload->manager,
                    field = hpa != nullptr ? "minReplicas" : "replicas";
  if (size == schedule.progress.applied || manager == "allot") return;
  findings.push_back({"schedule-undone",
                      Severity::Warning,
                      subjectOf(rule),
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
  return snapshot.nodesAutoscale || std::ranges::any_of(snapshot.inventory->pods, isAutoscaler) ||
         std::ranges::any_of(snapshot.inventory->nodes, isProvisioned);
}

Finding describe(const Prospect& it, bool autoscaled) {
  const Firing& firing = it.firing;
  const bool needsNodes = it.verdict == Verdict::NeedsNodes;
  Finding finding{"forecast-shortfall",
                  needsNodes && autoscaled ? Severity::Info : Severity::Warning,
                  subjectOf(*firing.rule),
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
  if (snapshot.rules->schedules.empty()) return findings;
  const ByName<std::string> autoscaled = hpasByTarget(*snapshot.rules);
  for (const Rule* rule : snapshot.rules->schedules) checkTarget(snapshot, *rule, autoscaled, findings);
  if (snapshot.inventory->nodes.empty()) return findings;  // Manifests alone say nothing about room.

  const Forecast day = forecast(snapshot, findZone(snapshot.timeZone), snapshot.time, snapshot.time + 24h);
  std::map<const Rule*, const Prospect*> worst;
  for (const Prospect& it : day.prospects) {
    const Prospect*& known = worst[it.firing.rule];
    if (it.pending > 0 && (known == nullptr || it.verdict > known->verdict)) known = &it;
  }
  const bool growsItself = autoscales(snapshot);
  for (const auto& entry : worst) {
    if (entry.second != nullptr) findings.push_back(describe(*entry.second, growsItself));
  }
  return findings;
}

}  // namespace allot
