#include "core/placement/why/missing_pods.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/admission/admit.h"
#include "core/model/kinds/templates.h"
#include "core/placement/why/explainer.h"

namespace allot {
namespace {

/// No cluster has more pods, and `replicas` may be two billion.
constexpr int64_t kMaxMissingPods = 150'000;

/// The controllers of the first two kinds wait until a terminating pod is gone before they replace it.
bool fillsItsPlace(const Pod& pod, const Workload& workload) {
  const bool waitsUntilGone = workload.meta.kind == "StatefulSet" || workload.meta.kind == "DaemonSet" ||
                              workload.update.type == UpdateStrategy::Type::Recreate;
  return !pod.finished() && (waitsUntilGone || !pod.terminating);
}

const UnadmittedPod* templateOf(const Snapshot& snapshot, const Workload& workload, Gaps& gaps) {
  const Workload* holder =
      workload.workloadRef ? findWorkload(snapshot, workload.meta.ns, *workload.workloadRef, gaps) : &workload;
  return holder == nullptr ? nullptr : &holder->tasks.front().podTemplate;
}

std::vector<std::string> nodesWithoutDaemon(const Snapshot& snapshot, const Workload& daemonSet,
                                            const std::vector<const Pod*>& pods) {
  std::set<std::string> served;
  for (const Pod* pod : pods) {
    if (fillsItsPlace(*pod, daemonSet)) served.insert(pod->node.empty() ? pinnedNodeOf(*pod) : pod->node);
  }
  const Pod& daemon = daemonSet.tasks.front().podTemplate.pod;
  std::vector<std::string> nodes;
  for (const auto& [name, node] : snapshot.nodes()) {
    const bool isWanted = daemon.node.empty() || daemon.node == name;
    if (isWanted && !served.contains(name) && runsDaemon(*daemon.constraints, *node)) nodes.push_back(name);
  }
  return nodes;
}

MissingPods countMissing(const Snapshot& snapshot, const Workload& workload, const std::vector<const Pod*>& pods) {
  if (workload.meta.kind == "DaemonSet") return {std::ssize(nodesWithoutDaemon(snapshot, workload, pods))};
  const WorkloadStatus& status = workload.status;
  const int64_t replicas = status.podsStillWanted.value_or(workload.tasks.front().replicas);
  const int64_t existing = std::ranges::count_if(pods, [&](const Pod* pod) { return fillsItsPlace(*pod, workload); });
  const int64_t lacking = std::max<int64_t>(replicas - existing, 0);

  int64_t toUpdate = status.stale ? 0 : replicas - status.updatedReplicas.value_or(replicas);
  if (workload.meta.kind == "Deployment" && !workload.update.paused) {
    toUpdate = std::min(toUpdate, replicas + workload.update.surgeOf(replicas) - existing);
  } else {
    // The other kinds roll out in steps that may be meant to wait, so only their own word counts.
    toUpdate = std::min<int64_t>(toUpdate, status.replicaFailure.empty() ? 0 : 1);
  }
  const int64_t count = std::max(lacking, toUpdate);
  return {count, count - lacking};
}

/// As the DaemonSet controller does it.
void pinTo(const std::string& node, Pod& pod) {
  const auto constraints = std::make_shared<Constraints>(*pod.constraints);
  constraints->nodeAffinity = {{.fields = {{"metadata.name", Requirement::Operator::In, {node}}}}};
  pod.constraints = constraints;
  pod.node.clear();
}

/// The pod's claims are created first, and stay even if the pod is refused.
std::optional<Reason> chargeOrRefuse(const Snapshot& snapshot, const Pod& pod, QuotaUsage& quotas, Gaps& gaps) {
  for (const StorageRequest& claim : claimsToCreate(snapshot, pod, gaps)) {
    if (std::optional<Reason> refusal = quotas.refusal(pod.ns, claim)) return refusal;
    quotas.charge(pod.ns, claim);
  }
  std::optional<Reason> refusal = quotas.refusal(pod);
  if (!refusal) quotas.charge(pod);
  return refusal;
}

std::string remedyForRefusal(const Reason& refusal) {
  const std::string& code = refusal.code;
  const std::string& name = refusal.subject;
  if (code == reason::kQuotaExceeded) return "raise the ResourceQuota " + name + ", or free some of it";
  if (code == reason::kQuotaNeedsValue)
    return "state the requests and limits that the ResourceQuota " + name + " counts";
  if (code == reason::kLimitRange) return "bring its resources within the bounds of the LimitRange " + name;
  if (code == reason::kPodSecurity) return "make its template meet the namespace's Pod Security level";
  if (code == reason::kPriorityClassMissing) return "create the PriorityClass " + name + ", or name another";
  if (code == reason::kRuntimeClassMissing) return "create the RuntimeClass " + name + ", or name another";
  if (code == reason::kServiceAccountMissing) return "create the ServiceAccount " + name + ", or name another";
  if (code == reason::kNamespaceMissing) return "create the namespace " + name;
  return "correct its template";
}

}  // namespace

bool lacksPods(const Snapshot& snapshot, const Workload& workload, const std::vector<const Pod*>& pods) {
  return countMissing(snapshot, workload, pods).count > 0;
}

MissingPods missingPodsOf(const Snapshot& snapshot, const Workload& workload, const std::vector<const Pod*>& pods,
                          QuotaUsage& quotas, Gaps& gaps) {
  MissingPods missing = countMissing(snapshot, workload, pods);
  std::set<std::string_view> takenNames;
  for (const Pod* pod : pods) {
    if (!fillsItsPlace(*pod, workload)) continue;
    takenNames.insert(pod->name);
    const bool holdsUpOthers = pod->node.empty() || pod->terminating || !pod->scheduling.countsAsReady();
    if (workload.startsInOrder && holdsUpOthers && missing.waitsFor == nullptr) missing.waitsFor = pod;
  }
  const UnadmittedPod* podTemplate = templateOf(snapshot, workload, gaps);
  if (missing.waitsFor != nullptr || podTemplate == nullptr) return missing;

  UnadmittedPod withSidecars = *podTemplate;
  addInjectedContainers(withSidecars, pods, snapshot, gaps);
  AdmittedPod admitted = admit(std::move(withSidecars), snapshot, gaps);
  missing.refusals = std::move(admitted.refusals);
  if (const std::string node = admitted.pod.node; !node.empty()) pinTo(node, admitted.pod);
  const std::vector<std::string> daemonNodes =
      workload.meta.kind == "DaemonSet" ? nodesWithoutDaemon(snapshot, workload, pods) : std::vector<std::string>();

  const int64_t count = std::min(missing.count, kMaxMissingPods);
  for (int64_t ordinal = workload.firstOrdinal; std::ssize(missing.accepted) < count; ++ordinal) {
    Pod pod = admitted.pod;
    pod.name = fmt::format("{}-{}", workload.meta.name, ordinal);
    if (takenNames.contains(pod.name)) continue;
    if (!daemonNodes.empty()) pinTo(daemonNodes[missing.accepted.size()], pod);
    if (missing.refusals.empty()) {
      if (auto refusal = chargeOrRefuse(snapshot, pod, quotas, gaps)) missing.refusals.push_back(std::move(*refusal));
    }
    if (!missing.refusals.empty()) {
      missing.refused = std::move(pod);
      break;
    }
    missing.accepted.push_back(std::move(pod));
  }
  return missing;
}

std::vector<Reason> refusalsOfPlanned(const Snapshot& snapshot, const Pod& pod, Gaps& gaps) {
  const Workload* workload = findWorkload(snapshot, pod.ns, pod.owner, gaps);
  if (workload == nullptr) return {};
  QuotaUsage quotas(snapshot, gaps);
  MissingPods missing = missingPodsOf(snapshot, *workload, {}, quotas, gaps);
  const bool isAccepted = std::ranges::count(missing.accepted, pod.name, &Pod::name) > 0;
  return isAccepted ? std::vector<Reason>() : std::move(missing.refusals);
}

void addRefusals(const std::vector<Reason>& refusals, Explanation& explanation) {
  std::vector<std::string> texts;
  std::vector<std::string> steps;
  for (const Reason& refusal : refusals) {
    texts.push_back(refusal.text);
    std::string step = remedyForRefusal(refusal);
    if (std::ranges::count(steps, step) == 0) steps.push_back(std::move(step));
  }
  if (explanation.cause) {
    explanation.details.insert(explanation.details.begin(), "Once created, it would not fit: " + explanation.summary);
    // Half of a way is no advice.
    if (explanation.change.empty()) steps.clear();
    if (!explanation.change.empty()) steps.push_back(explanation.change);
  } else {
    explanation.details.clear();
  }
  explanation.victims.clear();
  explanation.refusals = refusals;
  explanation.cause = refusals.front();
  explanation.summary = fmt::format("The API server refuses to create it: {}.", join(texts, "; "));
  explanation.change = join(steps, "; and ");
}

}  // namespace allot
