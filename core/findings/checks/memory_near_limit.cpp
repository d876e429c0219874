// memory-near-limit: memory use is close to the limit, or rises steadily toward it.

#include <fmt/core.h>

#include <algorithm>

#include "core/accounting/pods.h"
#include "core/findings/check.h"
#include "core/findings/measured_cgroups.h"

namespace allot {
namespace {

constexpr std::string_view kMemoryNearLimit = "memory-near-limit";
constexpr Duration kCriticalTimeLeft = 5min;

struct MemoryThresholds {
  double shareOfLimit;
  /// A rise is projected at most this many times its own length ahead, because most rises are a program starting up.
  double maxProjection;
};
constexpr MemoryThresholds kMemoryToOpen{.shareOfLimit = 0.9, .maxProjection = 12};
constexpr MemoryThresholds kMemoryToStayOpen{.shareOfLimit = 0.85, .maxProjection = 24};

struct MemoryUsage {
  Subject subject;
  Bytes used;
  Bytes peak;
  Bytes limit;
  std::optional<Growth> growth;
  Time observed;
};

bool mayBeNearLimit(const CgroupReport& cgroup) {
  const Bytes limit = cgroup.enforced.memoryLimit.value_or(Bytes());
  if (!cgroup.usage.memory || limit <= Bytes()) return false;
  return cgroup.memoryGrowth || *cgroup.usage.memory / limit >= kMemoryToStayOpen.shareOfLimit;
}

/// Empty where use doesn't rise, or where the limit is too far off to be projected.
std::optional<Duration> timeToLimit(const MemoryUsage& memory, double maxProjection) {
  if (!memory.growth || memory.growth->perSecond <= Bytes()) return std::nullopt;
  const double seconds = std::max(0.0, (memory.limit - memory.peak) / memory.growth->perSecond);
  if (seconds > inSeconds(memory.growth->window) * maxProjection) return std::nullopt;
  return std::chrono::round<std::chrono::seconds>(fromSeconds(seconds));
}

Finding describe(const MemoryUsage& memory, std::optional<Duration> timeLeft) {
  Finding finding{
      .type = std::string(kMemoryNearLimit),
      .severity = Severity::Warning,
      .subject = memory.subject,
      .message = fmt::format("{} uses {} of its {} memory limit ({})", sentenceSubject(memory.subject),
                             display(memory.used), display(memory.limit), percent(memory.used / memory.limit)),
      .advice = "Raise the limit before it is OOM-killed; if use only ever rises, look for a leak.",
      .evidence = {{"used", amountOf(memory.used)}, {"limit", amountOf(memory.limit)}},
      .observed = memory.observed,
      .timeout = kTwoReports};
  const bool inKubernetes = !memory.subject.ns.empty();
  if (inKubernetes) finding.advice += " " + runtimeSizingAdvice(kMemory);
  if (timeLeft) {
    finding.message += fmt::format(", and at {} a minute reaches it in about {}",
                                   display(Bytes(memory.growth->perSecond.value * 60)), formatDuration(*timeLeft));
    finding.evidence["secondsLeft"] = inSeconds(*timeLeft);
    finding.evidence["bytesPerSecond"] = amountOf(memory.growth->perSecond);
    if (*timeLeft <= kCriticalTimeLeft) finding.severity = Severity::Critical;
  }
  return finding;
}

void checkOne(const CheckInput& input, const MemoryUsage& memory, CheckOutput& output) {
  const MemoryThresholds thresholds =
      input.isOpen(kMemoryNearLimit, memory.subject) ? kMemoryToStayOpen : kMemoryToOpen;
  const bool near = memory.used / memory.limit >= thresholds.shareOfLimit;
  const std::optional<Duration> timeLeft = timeToLimit(memory, thresholds.maxProjection);
  if (near || timeLeft) output.findings.push_back(describe(memory, timeLeft));
}

/// On a node without an agent, use comes from metrics.k8s.io and the limit from the spec.
void checkPodsWithoutAgent(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  if (snapshot.metrics->pods.empty()) return;
  for (const PodPtr& pod : snapshot.pods()) {
    if (usageOf(snapshot, *pod).source != UsageSource::MetricsApi) continue;
    for (const ContainerView& view : containersOf(snapshot, *pod)) {
      const Figures& memory = *lookup(view.resources, kMemory);
      if (!memory.used || memory.limits.value_or(Amount()) <= Amount()) continue;
      checkOne(input,
               {.subject = subjectOf(*pod, view.container->name),
                .used = Bytes(memory.used->value),
                .limit = Bytes(memory.limits->value),
                .observed = snapshot.metrics->time},
               output);
    }
  }
}

}  // namespace

void checkMemoryNearLimit(const CheckInput& input, CheckOutput& output) {
  for (const MeasuredCgroup& cgroup : measuredCgroups(input.snapshot, mayBeNearLimit)) {
    const CgroupReport& report = *cgroup.report;
    checkOne(input,
             {.subject = cgroup.subject,
              .used = *report.usage.memory,
              .peak = report.usage.memoryPeak.value_or(*report.usage.memory),
              .limit = *report.enforced.memoryLimit,
              .growth = report.memoryGrowth,
              .observed = cgroup.observed},
             output);
  }
  checkPodsWithoutAgent(input, output);
}

}  // namespace allot
