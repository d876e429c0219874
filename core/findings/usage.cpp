#include "core/accounting/pods.h"
#include "core/findings/finding.h"
#include "shared/base/error.h"

namespace allot {
namespace {

constexpr Duration kCriticalTimeLeft = 5min;
/// A rise is projected no further ahead than this many times its own length: most are a start-up.
constexpr double kProjection = 12;
/// An open finding closes below these shares of the memory limit and of the quota periods.
constexpr double kFarFromLimit = 0.85, kRarelyThrottled = 0.1;

/// A container, or a cgroup outside Kubernetes, with its own limits.
struct Measured {
  Subject subject;
  std::string name;
  Usage usage;
  std::optional<Bytes> memoryLimit;
  const CgroupReport* cgroup = nullptr;
  Time observed;
};

/// False for most cgroups, which then need no name.
bool isSuspect(const CgroupReport& cgroup) {
  const auto limit = cgroup.enforced.memoryLimit;
  const bool filling =
      limit > Bytes() && (cgroup.memoryGrowth || cgroup.usage.memory.value_or(Bytes()) / *limit >= kFarFromLimit);
  return !cgroup.gone && (filling || cgroup.cpuThrottled >= kRarelyThrottled);
}

void checkMemory(const CheckInput& input, const Measured& it, std::vector<Finding>& findings) {
  if (!it.usage.memory || it.memoryLimit <= Bytes()) return;
  const Bytes used = *it.usage.memory, limit = *it.memoryLimit;
  Finding finding{.type = "memory-near-limit",
                  .severity = Severity::Warning,
                  .subject = it.subject,
                  .message = fmt::format("{} uses {} of its {} memory limit ({})", it.name, display(used),
                                         display(limit), percent(used / limit)),
                  .advice = "Raise the limit before it is OOM-killed; if use only ever rises, look for a leak.",
                  .evidence = {{"used", amountOf(used)}, {"limit", amountOf(limit)}},
                  .observed = it.observed,
                  .timeout = kTwoReports};
  const bool near = used / limit >= input.threshold(finding.type, it.subject, 0.9, kFarFromLimit);
  bool heading = false;
  if (it.cgroup != nullptr && it.cgroup->memoryGrowth) {
    const Growth& growth = *it.cgroup->memoryGrowth;
    const double secondsLeft = std::max(0.0, (limit - it.usage.memoryPeak.value_or(used)) / growth.perSecond);
    heading = secondsLeft <=
              inSeconds(growth.window) * input.threshold(finding.type, it.subject, kProjection, 2 * kProjection);
    if (heading) {
      const Duration left = std::chrono::round<std::chrono::seconds>(fromSeconds(secondsLeft));
      finding.message += fmt::format(", and at {} a minute reaches it in about {}",
                                     display(Bytes(growth.perSecond.value * 60)), formatDuration(left));
      finding.evidence["secondsLeft"] = inSeconds(left);
      finding.evidence["bytesPerSecond"] = amountOf(growth.perSecond);
      if (left <= kCriticalTimeLeft) finding.severity = Severity::Critical;
    }
  }
  if (!it.subject.ns.empty()) finding.advice += " " + sizingAdvice(kMemory);
  if (near || heading) findings.push_back(std::move(finding));
}

void checkThrottling(const CheckInput& input, const Measured& it, std::vector<Finding>& findings) {
  const std::string type = "cpu-throttling";
  if (it.cgroup == nullptr || !it.cgroup->enforced.cpuLimit || !it.cgroup->cpuThrottled) return;
  const double share = *it.cgroup->cpuThrottled;
  if (share < input.threshold(type, it.subject, 0.25, kRarelyThrottled)) return;
  const Millicores limit = *it.cgroup->enforced.cpuLimit;
  findings.push_back({.type = type,
                      .severity = Severity::Warning,
                      .subject = it.subject,
                      .message = fmt::format("{} is throttled in {} of its periods, at a CPU limit of {}", it.name,
                                             percent(share), display(limit)),
                      .advice = "Raise or drop the CPU limit, or run fewer threads. " + sizingAdvice(kCpu),
                      .evidence = {{"throttled", share}, {"limit", amountOf(limit)}, {"used", amountOf(it.usage.cpu)}},
                      .observed = it.observed,
                      .timeout = kTwoReports});
}

}  // namespace

void checkUsage(const CheckInput& input, std::vector<Finding>& findings) {
  const Snapshot& snapshot = input.snapshot;
  const auto check = [&](const Measured& measured) {
    checkMemory(input, measured, findings);
    checkThrottling(input, measured, findings);
  };
  for (const auto& entry : snapshot.observations) {
    const Observation* observation = snapshot.freshObservation(entry.first);
    if (observation == nullptr || std::ranges::none_of(observation->measurement().cgroups, isSuspect)) continue;
    ByName<Subject> named;  // By cgroup path.
    for (const Pod* pod : snapshot.podsOn(entry.first)) {
      const PodCgroups* cgroups = snapshot.cgroupsOf(*pod);
      if (cgroups == nullptr) continue;
      // A pod's own cgroup only repeats its containers' limits, unless the pod has limits of its own.
      if (cgroups->pod != nullptr && !pod->effective->podLimits.empty()) named[cgroups->pod->path] = subjectOf(*pod);
      for (const Container& container : pod->effective->containers) {
        if (const CgroupReport* cgroup = cgroups->find(*pod, container.name))
          named[cgroup->path] = subjectOf(*pod, container.name);
      }
    }
    for (const CgroupReport& cgroup : observation->measurement().cgroups) {
      if (!isSuspect(cgroup)) continue;
      Measured measured{{"Cgroup/" + entry.first + cgroup.path, entry.first},
                        "It",
                        cgroup.usage,
                        cgroup.enforced.memoryLimit,
                        &cgroup,
                        observation->seen()};
      if (const Subject* subject = lookup(named, cgroup.path)) {
        measured.subject = *subject;
        measured.name = subject->container.empty() ? "The pod" : "Container " + subject->container;
      } else if (cgroup.kind == CgroupKind::Pod || (!cgroup.podUid.empty() && snapshot.node(entry.first) != nullptr)) {
        continue;
      }
      check(measured);
    }
  }

  if (snapshot.metrics->pods.empty()) return;
  for (const PodPtr& pod : snapshot.pods()) {
    if (usageOf(snapshot, *pod).source != UsageSource::MetricsApi) continue;
    for (const ContainerView& view : containersOf(snapshot, *pod)) {
      const Figures& memory = *lookup(view.resources, kMemory);
      if (!memory.used || !memory.limits) continue;
      check({subjectOf(*pod, view.container->name),
             "Container " + view.container->name,
             {.memory = Bytes(memory.used->value)},
             Bytes(memory.limits->value),
             nullptr,
             snapshot.metrics->time});
    }
  }
}

}  // namespace allot
