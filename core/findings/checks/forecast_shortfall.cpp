// forecast-shortfall: the pods of a firing in the next 24 hours won't all fit.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/findings/check.h"
#include "core/model/notice_codes.h"
#include "core/placement/autoscaler.h"
#include "core/scaling/forecast.h"

namespace allot {
namespace {

bool hasNodeAutoscaler(const Snapshot& snapshot) {
  const auto isKarpenter = [](const PodPtr& pod) { return pod->owner.name == "karpenter"; };
  const auto isFromKarpenter = [](const auto& node) { return node.second->labels.contains("karpenter.sh/nodepool"); };
  return runsClusterAutoscaler(snapshot) || std::ranges::any_of(snapshot.pods(), isKarpenter) ||
         std::ranges::any_of(snapshot.nodes(), isFromKarpenter);
}

/// For each schedule that leaves pods Pending, the first of its firings with the worst verdict.
std::map<const Schedule*, const FiringForecast*> worstFirings(const Forecast& forecast) {
  std::map<const Schedule*, const FiringForecast*> worst;
  for (const FiringForecast& candidate : forecast.prospects) {
    if (candidate.pending <= 0) continue;
    const FiringForecast*& known = worst[candidate.firing.schedule];
    if (known == nullptr || candidate.verdict > known->verdict) known = &candidate;
  }
  return worst;
}

std::string adviceFor(const FiringForecast& shortfall, bool nodesAutoscale) {
  if (shortfall.verdict != FiringVerdict::NeedsNodes) {
    return "Raise the quota or the subset's bound, or lower targetSize: more nodes alone won't help.";
  }
  const std::string nodes = shortfall.nodesNeeded
                                ? counted(*shortfall.nodesNeeded, "more node") + " like " + shortfall.like
                                : "nodes of a kind that the cluster lacks now";
  return fmt::format("It takes {}{}.", nodes,
                     nodesAutoscale ? ": fire early enough for the autoscaler to bring them" : "");
}

Finding describe(const FiringForecast& shortfall, bool nodesAutoscale) {
  const Firing& firing = shortfall.firing;
  const bool autoscalerHelps = nodesAutoscale && shortfall.verdict == FiringVerdict::NeedsNodes;
  return {.type = "forecast-shortfall",
          .severity = autoscalerHelps ? Severity::Info : Severity::Warning,
          .subject = subjectOf(firing.schedule->meta),
          .message = fmt::format("At {}, job {}: {} of {} won't fit: {}", formatLocal(firing.time, firing.zone),
                                 firing.job->name, shortfall.pending, shortfall.pending + shortfall.running,
                                 formatReasons(shortfall.reasons)),
          .advice = adviceFor(shortfall, nodesAutoscale),
          .evidence = {{"time", formatTime(firing.time)},
                       {"verdict", std::string(nameOf(shortfall.verdict))},
                       {"pending", Amount(shortfall.pending)},
                       {"nodesNeeded", unitOf<Amount>(shortfall.nodesNeeded)}}};
}

}  // namespace

void checkForecastShortfall(const CheckInput& input, CheckOutput& output) {
  const Snapshot& snapshot = input.snapshot;
  if (snapshot.all<Schedule>().notingGap(output.gaps).empty()) return;
  if (snapshot.nodes().empty()) return;  // Manifests alone say nothing about what fits.

  const Forecast day = forecast(snapshot, findZone(snapshot.timeZone), snapshot.time, snapshot.time + 24h);
  for (const Notice& gap : day.notices) {
    if (gap.code == notice::kKindIncomplete) output.dependsOn(snapshot, gap.about->kind);
  }
  const auto worst = worstFirings(day);
  const bool nodesAutoscale = !worst.empty() && hasNodeAutoscaler(snapshot);
  for (const auto& entry : worst) output.findings.push_back(describe(*entry.second, nodesAutoscale));
}

}  // namespace allot
