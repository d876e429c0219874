// cpu-throttling: a CPU limit holds a container back in many of its quota periods.

#include <fmt/core.h>

#include "core/findings/check.h"
#include "core/findings/measured_cgroups.h"

namespace allot {
namespace {

constexpr std::string_view kCpuThrottling = "cpu-throttling";
/// Shares of the quota periods.
constexpr double kThrottledToOpen = 0.25;
constexpr double kThrottledToStayOpen = 0.1;

bool mayBeThrottled(const CgroupReport& cgroup) {
  return cgroup.enforced.cpuLimit && cgroup.cpuThrottled.value_or(0) >= kThrottledToStayOpen;
}

}  // namespace

void checkCpuThrottling(const CheckInput& input, CheckOutput& output) {
  for (const MeasuredCgroup& cgroup : measuredCgroups(input.snapshot, mayBeThrottled)) {
    const double share = *cgroup.report->cpuThrottled;
    if (share < kThrottledToOpen && !input.isOpen(kCpuThrottling, cgroup.subject)) continue;
    const Millicores limit = *cgroup.report->enforced.cpuLimit;
    output.findings.push_back(
        {.type = std::string(kCpuThrottling),
         .severity = Severity::Warning,
         .subject = cgroup.subject,
         .message = fmt::format("{} is throttled in {} of its periods, at a CPU limit of {}",
                                sentenceSubject(cgroup.subject), percent(share), display(limit)),
         .advice = "Raise or drop the CPU limit, or run fewer threads. " + runtimeSizingAdvice(kCpu),
         .evidence = {{"throttled", share}, {"limit", amountOf(limit)}, {"used", amountOf(cgroup.report->usage.cpu)}},
         .observed = cgroup.observed,
         .timeout = kTwoReports});
  }
}

}  // namespace allot
