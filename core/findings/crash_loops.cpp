#include "core/findings/finding.h"
#include "shared/base/error.h"

namespace allot {
namespace {

constexpr std::string_view kType = "crash-loop";
/// A crashing container runs for a while in each round.
constexpr Duration kRecovered = 2min;

bool isLooping(const CheckInput& input, const Pod& pod, const ContainerStatus& status) {
  if (status.waitingReason == "CrashLoopBackOff") return true;
  if (status.restarts == 0) return false;
  // For much of each back-off the kubelet still shows the container as terminated.
  const bool failed = status.terminated && status.terminated->exitCode != 0;
  if (failed && status.restarts >= 2) return true;
  return (failed || (status.runningSince && input.snapshot.time - *status.runningSince < kRecovered)) &&
         input.open.contains(keyOf(kType, subjectOf(pod, status.name)));
}

/// The kill that ended a container. One long before its end took only a child.
const Kill* fatalKill(const CheckInput& input, const Termination& end) {
  for (const Kill& kill : input.recentKills) {
    const bool sameContainer = !end.containerId.empty() && kill.containerId == end.containerId;
    if (sameContainer && end.exitCode != 0 && (!end.finished || *end.finished - kill.time < 10s)) return &kill;
  }
  return nullptr;
}

Finding describe(const CheckInput& input, const Pod& pod, const ContainerStatus& status) {
  const Termination end = status.terminated.value_or(status.last.value_or(Termination{}));
  const Kill* kill = fatalKill(input, end);
  const bool oom = kill != nullptr || end.reason == "OOMKilled";
  Finding finding{.type = std::string(kType),
                  .severity = Severity::Critical,
                  .subject = subjectOf(pod, status.name),
                  .message = fmt::format("Container {} is in CrashLoopBackOff after {}: ", status.name,
                                         counted(status.restarts, "restart")),
                  .evidence = {{"restarts", Amount(status.restarts)}, {"oom", oom}}};
  if (status.terminated || status.last) finding.evidence["exitCode"] = Amount(end.exitCode);
  if (!oom) {
    finding.message += status.terminated || status.last
                           ? fmt::format("it exits with code {}, and memory is not the cause", end.exitCode)
                           : "its status doesn't say how it ended";
    finding.advice =
        fmt::format("Read its last output: kubectl logs -n {} {} -c {} --previous", pod.ns, pod.name, status.name);
    return finding;
  }
  std::optional<Amount> limit = kill == nullptr ? std::nullopt : amountOf(kill->limit);
  for (const Container& container : pod.effective->containers) {
    if (!limit && container.name == status.name && container.limits.contains(kMemory))
      limit = amountIn(container.limits, kMemory);
  }
  if (!limit || (kill != nullptr && kill->scope == KillScope::Node)) {
    finding.message += "it is OOM-killed when the node runs out of memory";
    finding.advice =
        "Raise its memory request to what it uses, and look for the node's largest users: allot ooms -o json";
  } else {
    finding.message += fmt::format("it is OOM-killed at its limit of {}", display(kMemory, *limit));
    finding.advice = "Raise resources.limits.memory, or make it use less. " + sizingAdvice(kMemory);
    finding.evidence["limit"] = limit;
  }
  return finding;
}

}  // namespace

void checkCrashLoops(const CheckInput& input, std::vector<Finding>& findings) {
  for (const PodPtr& pod : input.snapshot.pods()) {
    if (pod->finished() || pod->terminating) continue;
    for (const ContainerStatus& status : pod->statuses) {
      if (isLooping(input, *pod, status)) findings.push_back(describe(input, *pod, status));
    }
  }
}

}  // namespace allot
