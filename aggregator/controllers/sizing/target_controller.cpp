#include "aggregator/controllers/sizing/target_controller.h"

#include "aggregator/cluster/decode/sizing.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "shared/base/log.h"

namespace allot::sizing {
namespace {

constexpr Duration kLookForPoliciesEvery = 1s, kRetryStatusAfter = 10s;

/// A week's figures hardly move in ten minutes, and a short window's do.
Duration periodOf(const SizingPolicy& policy) { return std::clamp<Duration>(policy.window / 200, 2s, 10min); }

std::string statusPatchOf(const std::vector<SizingTarget>& targets, const std::string& problem) {
  return json::objectText([&](json::Writer& out) {
    out.key("status").object([&] {
      out.fieldOrNull("problem", problem);
      out.key("workloads").array([&] {
        for (const SizingTarget& target : targets) {
          out.object([&] {
            out.field("kind", target.workload.kind);
            out.field("name", target.workload.name);
            out.field("containers", target.size);
            out.field("notes", target.notes);
          });
        }
      });
    });
  });
}

}  // namespace

runtime::Reconciled TargetController::reconcile(const Snapshot& snapshot, runtime::Instant now) {
  runtime::Reconciled work{.requeueAfter = kLookForPoliciesEvery};
  const auto policies = snapshot.all<SizingPolicy>().ifComplete();
  if (!policies || !snapshot.current()) return work;
  ByName<Pass> before = std::exchange(passes_, {});
  const auto update = [&](const Meta& meta, Duration period, const std::function<std::string()>& statusOf) {
    Pass& pass = passes_[meta.uid] = std::move(before[meta.uid]);
    if (pass.spec == meta.spec && now.steady < pass.next) return;
    pass.spec = meta.spec;
    pass.next = now.steady + period;
    const std::string status = statusOf();
    if (std::exchange(pass.status, status) == status) return;
    work.actions.push_back(
        {.key = meta.uid, .verb = runtime::Verb::MergePatch, .path = pathOf(meta) + "/status", .body = status});
  };
  const std::string problem =
      hasKindsForSizing(snapshot)
          ? ""
          : "no pod is resized while Allot can't list all HPAs, VerticalPodAutoscalers, LimitRanges and quotas";
  for (const SizingPolicy& policy : *policies)
    update(policy.meta, problem.empty() ? periodOf(policy) : kRetryStatusAfter,
           [&] { return statusPatchOf(readTargets_(policy), problem); });
  for (const ObjectPtr& invalid : policies->invalid())
    update(invalid->meta, 10min, [&] { return statusPatchOf({}, invalid->error); });
  return work;
}

runtime::Reconciled TargetController::handleResults(const std::vector<runtime::Result>& results, runtime::Instant now) {
  for (const runtime::Result& result : results) {
    if (result.ok()) continue;
    log::warning("writing the status of a SizingPolicy: {}", result.message());
    Pass& pass = passes_[result.key];
    pass.status.clear();
    pass.next = now.steady + kRetryStatusAfter;
  }
  return {.requeueAfter = kLookForPoliciesEvery};
}

}  // namespace allot::sizing
