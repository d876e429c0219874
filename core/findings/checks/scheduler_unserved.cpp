// scheduler-unserved: a workload's pods name a scheduler that doesn't run.

#include <fmt/core.h>

#include <algorithm>

#include "core/findings/check.h"
#include "core/model/kinds/domain_list.h"

namespace allot {
namespace {

/// A scheduler that runs has looked at a new pod by then.
constexpr Duration kSchedulerTimeout = 10s;

bool waitsForCustomScheduler(const Pod& pod) {
  return pod.node.empty() && !pod.finished() && !pod.scheduling.seenByScheduler && pod.scheduling.gates.empty() &&
         pod.constraints->schedulerName != kDefaultScheduler;
}

/// In a cluster, a pod that no scheduler has looked at proves that none runs, whatever a SchedulerDomain declares.
/// Volcano is the exception, because it leaves a pod untouched until its whole gang can start.
bool isServed(const std::vector<Domain>& domains, const std::string& schedulerName, bool inCluster) {
  return std::ranges::any_of(
      domains, [&](const Domain& domain) { return domain.serves(schedulerName) && (domain.volcano || !inCluster); });
}

}  // namespace

void checkSchedulerUnserved(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  ByName<const Pod*> waitingByWorkload;
  for (const PodPtr& pod : snapshot.pods()) {
    if (waitsForCustomScheduler(*pod)) waitingByWorkload[workloadSubject(*pod).object] = pod.get();
  }
  if (waitingByWorkload.empty()) return;

  output.dependsOn(snapshot, Domain::kKind);
  output.dependsOnCurrentPods(snapshot);
  const std::vector<Domain> domains = domainsOf(snapshot);
  const bool inCluster = snapshot.origin == Origin::Cluster;
  for (const auto& entry : waitingByWorkload) {
    const Pod& pod = *entry.second;
    const std::string& name = pod.constraints->schedulerName;
    if (isServed(domains, name, inCluster)) continue;
    output.findings.push_back(
        {.type = "scheduler-unserved",
         .severity = Severity::Warning,
         .subject = workloadSubject(pod),
         .message = fmt::format("Nobody serves its scheduler name {}, so its pods stay Pending", name),
         .advice = "Correct spec.schedulerName, start that scheduler, or enforce a SchedulerDomain of that name.",
         .evidence = {{"schedulerName", name}},
         .observed = snapshot.time,
         .timeout = unlessFromFiles(snapshot, kSchedulerTimeout)});
  }
}

}  // namespace allot
