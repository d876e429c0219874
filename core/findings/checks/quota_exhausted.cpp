// quota-exhausted: a ResourceQuota has nothing left of something, so the API server refuses whatever needs more.

#include <fmt/core.h>

#include <set>

#include "core/admission/quota.h"
#include "core/findings/check.h"
#include "core/model/kinds/admission.h"

namespace allot {
namespace {

/// A rollout's surge may fill a quota for a moment.
constexpr Duration kQuotaFullFor = 1min;

/// A quota of one load balancer is meant to be full. One on what pods need stops the next rollout.
bool holdsBackPods(std::string_view key) {
  if (key == "pods" || key == "count/pods") return true;
  return key == kCpu || key == kMemory || key == "ephemeral-storage" || key.starts_with("hugepages-") ||
         key.starts_with("limits.") || (key.starts_with("requests.") && key != "requests.storage");
}

Finding describeExhausted(const Snapshot& snapshot, const std::string& ns, const std::vector<QuotaUse>& uses) {
  Finding finding{.type = "quota-exhausted",
                  .subject = subjectOf(Meta{std::string(ResourceQuota::kKind), ns, uses.front().quota}),
                  .advice = "Raise the quota, or free some of it. To see what it holds back: allot why -n " + ns,
                  .observed = snapshot.time,
                  .timeout = unlessFromFiles(snapshot, kQuotaFullFor)};
  std::vector<std::string> keys;
  std::vector<std::string> parts;
  for (const QuotaUse& use : uses) {
    if (holdsBackPods(use.key)) finding.severity = Severity::Warning;
    keys.push_back(use.key);
    parts.push_back(fmt::format("{} ({} of {})", use.key, formatQuotaAmount(use.key, use.used),
                                formatQuotaAmount(use.key, use.hard)));
  }
  finding.message = "It has nothing left of " + join(parts, ", ");
  finding.evidence["resources"] = keys;
  return finding;
}

}  // namespace

void checkQuotaExhausted(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  std::set<std::string> namespaces;
  for (const ResourceQuota& quota : snapshot.all<ResourceQuota>().notingGap(output.gaps)) {
    namespaces.insert(quota.meta.ns);
  }
  for (const std::string& ns : namespaces) {
    ByName<std::vector<QuotaUse>> exhaustedByQuota;
    for (const QuotaUse& use : quotaUsesIn(snapshot, ns, output.gaps)) {
      // A quota of 0 is a ban.
      if (use.hard > Amount() && use.used >= use.hard) exhaustedByQuota[use.quota].push_back(use);
    }
    for (const auto& entry : exhaustedByQuota) output.findings.push_back(describeExhausted(snapshot, ns, entry.second));
  }
}

}  // namespace allot
