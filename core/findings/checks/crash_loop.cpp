// crash-loop: a container keeps failing. The finding says whether OOM kills are the cause.

#include <fmt/core.h>

#include <algorithm>

#include "core/findings/check.h"

namespace allot {
namespace {

constexpr std::string_view kCrashLoop = "crash-loop";
/// A crashing container runs for a while after each restart. It has recovered once it has run for this long.
constexpr Duration kRecoveredAfter = 2min;
/// An OOM kill that came longer than this before a container ended took only a child process.
constexpr Duration kMaxKillToExit = 10s;

bool isLooping(const CheckInput& input, const Pod& pod, const ContainerStatus& status) {
  if (status.waitingReason == "CrashLoopBackOff") return true;
  if (status.restarts == 0) return false;
  // For much of each back-off the kubelet still shows the container as terminated.
  const bool failed = status.terminated && status.terminated->exitCode != 0;
  if (failed && status.restarts >= 2) return true;
  const bool justRestarted = status.runningSince && input.snapshot.time - *status.runningSince < kRecoveredAfter;
  return (failed || justRestarted) && input.isOpen(kCrashLoop, subjectOf(pod, status.name));
}

/// The OOM kill that ended a container, or null.
const Kill* fatalKill(const std::vector<Kill>& kills, const Termination& end) {
  if (end.containerId.empty() || end.exitCode == 0) return nullptr;
  for (const Kill& kill : kills) {
    const bool shortlyBefore = !end.finished || *end.finished - kill.time < kMaxKillToExit;
    if (kill.containerId == end.containerId && shortlyBefore) return &kill;
  }
  return nullptr;
}

/// The memory limit at which the container was killed. It is empty where the node ran out of memory instead. `kill` is
/// null where only the pod's status tells of the kill.
std::optional<Amount> limitThatKilled(const Pod& pod, const std::string& containerName, const Kill* kill) {
  if (kill != nullptr && kill->scope == KillScope::Node) return std::nullopt;
  if (kill != nullptr && kill->limit) return amountOf(kill->limit);
  const auto container = std::ranges::find(pod.effective->containers, containerName, &Container::name);
  if (container == pod.effective->containers.end()) return std::nullopt;
  const Amount* limit = lookup(container->limits, kMemory);
  return limit == nullptr ? std::nullopt : std::optional(*limit);
}

void explainOomKill(std::optional<Amount> limit, Finding& finding) {
  if (limit) {
    finding.message += fmt::format("it is OOM-killed at its limit of {}", display(kMemory, *limit));
    finding.advice = "Raise resources.limits.memory, or make it use less. " + runtimeSizingAdvice(kMemory);
    finding.evidence["limit"] = limit;
  } else {
    finding.message += "it is OOM-killed when the node runs out of memory";
    finding.advice =
        "Raise its memory request to what it uses, and look for the node's largest users: allot ooms -o json";
  }
}

Finding describe(const CheckInput& input, const Pod& pod, const ContainerStatus& status) {
  const std::optional<Termination>& end = status.terminated ? status.terminated : status.last;
  const Kill* kill = end ? fatalKill(input.recentKills, *end) : nullptr;
  const bool oomKilled = kill != nullptr || (end && end->reason == "OOMKilled");
  Finding finding{.type = std::string(kCrashLoop),
                  .severity = Severity::Critical,
                  .subject = subjectOf(pod, status.name),
                  .message = fmt::format("Container {} is in CrashLoopBackOff after {}: ", status.name,
                                         counted(status.restarts, "restart")),
                  .evidence = {{"restarts", Amount(status.restarts)}, {"oom", oomKilled}}};
  if (end) finding.evidence["exitCode"] = Amount(end->exitCode);
  if (oomKilled) {
    explainOomKill(limitThatKilled(pod, status.name, kill), finding);
    return finding;
  }
  finding.message += end ? fmt::format("it exits with code {}, and memory is not the cause", end->exitCode)
                         : "its status doesn't say how it ended";
  finding.advice =
      fmt::format("Read its last output: kubectl logs -n {} {} -c {} --previous", pod.ns, pod.name, status.name);
  return finding;
}

}  // namespace

void checkCrashLoop(const CheckInput& input, CheckOutput& output) {
  for (const PodPtr& pod : input.snapshot.pods()) {
    if (pod->finished() || pod->terminating) continue;
    for (const ContainerStatus& status : pod->statuses) {
      if (isLooping(input, *pod, status)) output.findings.push_back(describe(input, *pod, status));
    }
  }
}

}  // namespace allot
