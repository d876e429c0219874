#include <array>

#include "aggregator/api/messages/cost_change.h"
#include "aggregator/api/messages/reasons.h"
#include "aggregator/api/messages/verdict.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/scheduling/scenario.h"
#include "aggregator/api/service.h"
#include "core/placement/what_if/limited_outcome.h"
#include "core/plans/cost_of_change.h"

namespace allot::api {
namespace {

void writeAssignedPods(json::Writer& out, const std::vector<PodPlacement>& pods) {
  out.array([&] {
    for (const PodPlacement& pod : pods) {
      out.object([&] {
        if (!pod.pod.empty()) out.field("pod", pod.pod);
        out.fieldOrNull("node", pod.node);
        out.fieldOrNull("subset", pod.subset);
      });
    }
  });
}

void writePendingPods(json::Writer& out, const std::vector<PodPlacement>& pods) {
  out.array([&] {
    for (const PodPlacement& pod : pods) {
      out.object([&] {
        if (!pod.pod.empty()) out.field("pod", pod.pod);
        if (!pod.node.empty()) out.field("node", pod.node);
        out.fieldOrNull("subset", pod.subset);
        out.field("created", pod.created);
        writeReasons(out, pod.reasons);
      });
    }
  });
}

void writeVictims(json::Writer& out, const std::vector<Victim>& victims) {
  out.array([&] {
    for (const Victim& victim : victims) {
      out.object([&] {
        out.field("namespace", victim.ns);
        out.field("pod", victim.pod);
        out.fieldOrNull("node", victim.node);
      });
    }
  });
}

void writeRollout(json::Writer& out, const PlannedRollout& rollout) {
  constexpr std::array kStrategies{"None", "RollingUpdate", "Recreate", "BlueGreen"};
  out.object([&] {
    out.field("strategy", kStrategies.at(static_cast<size_t>(rollout.strategy)));
    out.field("replicas", rollout.replicas);
    out.field("updated", rollout.updated);
    out.field("complete", rollout.complete);
  });
}

void writePlacement(json::Writer& out, const Placement& placement) {
  out.field("namespace", placement.ns);
  out.field("kind", placement.identity.kind);
  out.field("name", placement.identity.name);
  out.fieldOrNull("policy", placement.policy);
  out.field("existing", placement.existing);
  writeAssignedPods(out.key("add"), placement.add);
  writeAssignedPods(out.key("remove"), placement.remove);
  writePendingPods(out.key("pending"), placement.pending);
  writeVictims(out.key("preempt"), placement.preempt);
  out.key("requests").object([&] {
    out.field("before", placement.requestsBefore);
    out.field("after", placement.requestsAfter);
  });
  if (placement.rollout) writeRollout(out.key("rollout"), *placement.rollout);
  if (placement.limitedBy) {
    out.field("max", placement.add.size());
    writeReasons(out, *placement.limitedBy, "limitedBy", "limitedByCauses");
  }
  if (placement.feasible) {
    out.field("feasible", placement.feasible);
    out.field("scores", placement.scores);
  }
}

void writeNodesNeeded(json::Writer& out, const std::optional<ByName<int64_t>>& byTemplate) {
  std::optional<int64_t> total;
  for (const auto& entry : byTemplate.value_or(ByName<int64_t>())) total = total.value_or(0) + entry.second;
  out.field("nodesNeeded", total);
  out.field("nodesNeededByTemplate", byTemplate.value_or(ByName<int64_t>()));
}

void writeVerdict(json::Writer& out, const Scenario& scenario, const Outcome& outcome) {
  writeVerdictFields(out, outcome.gaps, outcome.fits());
  if (!scenario.like.empty()) {
    out.field("addedNodes", outcome.added);
    if (!scenario.options.max) writeNodesNeeded(out, outcome.nodesNeeded);
  }
  if (!scenario.drain.empty()) {
    out.field("drained", outcome.drained);
    writeBlockers(out.key("holds"), outcome.holds);
  }
  if (!scenario.drain.empty() || !outcome.blockers.empty()) writeBlockers(out.key("blockers"), outcome.blockers);
}

http::Response postPlacements(const Call& call, const PlacementsRequest& request) {
  const auto slot = call.service.takeSlot();
  const Snapshot snapshot = call.snapshot(request.at);
  Notices notices = snapshot.notices;
  Gaps gaps;
  const Scenario scenario = readScenario(request, call, snapshot, notices, gaps);
  Outcome outcome = whatIf(snapshot, scenario);

  outcome.gaps.merge(gaps);
  outcome.gaps.noteInput(notices);
  if (call.caller.limited) outcome = limitedOutcome(outcome, call.ns);
  outcome.gaps.addTo(notices);
  for (const Placement& placement : outcome.placements) {
    const ObjectRef workload{placement.identity.kind, placement.ns, placement.identity.name};
    for (const Notice& note : placement.notes) notices.push_back(attributedTo(workload, note));
  }
  const auto items = [&](json::Writer& out) {
    for (const Placement& placement : outcome.placements) out.object([&] { writePlacement(out, placement); });
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    writeVerdict(out, scenario, outcome);
    if (call.caller.limited) return out.field("limited", true);
    writeCostChange(out, plans::costChangeOf(snapshot, scenario, outcome));
  });
}

}  // namespace

Routes placementRoutes() {
  constexpr Right::Scope kNamespace = Right::Scope::Namespace;
  const Access access{.audience = Audience::Readers,
                      .rights = {rights::kListPods,
                                 rights::kListQuotas,
                                 {"list", "apps", "deployments", kNamespace},
                                 {"list", "apps", "statefulsets", kNamespace},
                                 {"list", "autoscaling", "horizontalpodautoscalers", kNamespace}},
                      .limitedView = LimitedView{"namespace workload replicas max hpaMax", true},
                      .fullViewRights = rights::toSimulate()};
  return {{"POST", "/api/v1/placements", handledBy(postPlacements), access}};
}

}  // namespace allot::api
