// pods-pending: pods have been Pending for minutes. It goes by their status alone, and leaves the simulation to `why`.

#include <fmt/core.h>

#include <algorithm>

#include "core/findings/check.h"

namespace allot {
namespace {

constexpr std::string_view kPodsPending = "pods-pending";
/// An autoscaler has brought a node by then, and most images have been pulled.
constexpr Duration kLongPending = 5min;
/// A namespace with more such workloads gets one finding for them all.
constexpr size_t kMaxPendingWorkloads = 10;

std::string_view waitingReasonOf(const Pod& pod) {
  std::string_view reason;
  for (const ContainerStatus& status : pod.statuses) {
    if (reason.empty() || reason == "PodInitializing") reason = status.waitingReason;
  }
  return reason;
}

bool isLongPending(const Pod& pod, Time now) {
  const Scheduling& scheduling = pod.scheduling;
  if (!pod.active() || now - scheduling.created < kLongPending) return false;
  // A queue such as Kueue holds pods with its gate on purpose. scheduler-unserved has the pods that no scheduler sees.
  if (pod.node.empty()) return scheduling.unschedulable || (pod.gated() && scheduling.created != Time());
  if (pod.phase != "Pending" || waitingReasonOf(pod).empty()) return false;
  // An init container may run for hours, and crash-loop has the ones that fail.
  const auto hasRun = [](const ContainerStatus& it) { return it.runningSince || it.restarts > 0; };
  return std::ranges::none_of(pod.statuses, hasRun);
}

std::string whatStatusSays(const Pod& pod) {
  if (!pod.node.empty()) return fmt::format("{} on {}", waitingReasonOf(pod), pod.node);
  return pod.scheduling.unschedulable.value_or("Allot's scheduling gate holds it");
}

Finding describePending(Subject subject, const std::vector<const Pod*>& pods, const std::string& whyArguments) {
  const Pod& oldest = **std::ranges::min_element(pods, {}, [](const Pod* pod) { return pod->scheduling.created; });
  Finding finding{.type = std::string(kPodsPending),
                  .severity = Severity::Warning,
                  .subject = std::move(subject),
                  .message = fmt::format("{} Pending for over {}. {}: {}", counted(std::ssize(pods), "pod"),
                                         formatDuration(kLongPending), oldest.name, whatStatusSays(oldest)),
                  .advice = "Ask what would let them run: allot why " + whyArguments,
                  .evidence = {{"pods", Amount(std::ssize(pods))}, {"oldest", oldest.name}}};
  if (oldest.scheduling.created != Time()) finding.evidence["since"] = formatTime(oldest.scheduling.created);
  return finding;
}

void addPendingOfNamespace(const CheckInput& input, const std::string& ns, const std::vector<const Pod*>& pods,
                           CheckOutput& output) {
  ByName<std::vector<const Pod*>> byWorkload;
  for (const Pod* pod : pods) byWorkload[workloadSubject(*pod).object].push_back(pod);
  const Subject whole{.object = "Namespace/" + ns, .ns = ns};
  const size_t limit = input.isOpen(kPodsPending, whole) ? kMaxPendingWorkloads / 2 : kMaxPendingWorkloads;
  if (byWorkload.size() > limit) {
    output.findings.push_back(describePending(whole, pods, "-n " + ns));
    return;
  }
  for (const auto& entry : byWorkload) {
    const Pod& pod = *entry.second.front();
    const std::string arguments = fmt::format("-n {} {}/{}", ns, lowercase(pod.owner.kind), pod.owner.name);
    output.findings.push_back(describePending(workloadSubject(pod), entry.second, arguments));
  }
}

}  // namespace

void checkPodsPending(const CheckInput& input, CheckOutput& output) {
  ByName<std::vector<const Pod*>> byNamespace;
  for (const PodPtr& pod : input.snapshot.pods()) {
    if (isLongPending(*pod, input.snapshot.time)) byNamespace[pod->ns].push_back(pod.get());
  }
  if (byNamespace.empty()) return;
  output.dependsOnCurrentPods(input.snapshot);
  for (const auto& entry : byNamespace) addPendingOfNamespace(input, entry.first, entry.second, output);
}

}  // namespace allot
