#include <algorithm>

#include "aggregator/api/messages/reasons.h"
#include "aggregator/api/messages/scheduling.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/scheduling/scenario.h"
#include "aggregator/api/service.h"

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
        writeReasons(out, pod.reasons);
      });
    }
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
  if (placement.limitedBy) {
    out.field("max", placement.add.size());
    writeReasons(out, *placement.limitedBy, "limitedBy", "limitedByCauses");
  }
  if (placement.feasible) out.field("feasible", placement.feasible);
}

/// With `max`, a workload fits if at least one more pod does.
bool workloadFits(const Placement& placement) {
  return placement.pending.empty() && (!placement.limitedBy || !placement.add.empty());
}

void writeVerdict(json::Writer& out, const Scenario& scenario, const Outcome& outcome) {
  out.field("fits", outcome.blockers.empty() && std::ranges::all_of(outcome.placements, workloadFits));
  if (!scenario.like.empty()) {
    out.field("addedNodes", outcome.added);
    if (!scenario.options.max) out.field("nodesNeeded", outcome.nodesNeeded);
  }
  if (scenario.drain.empty()) return;
  out.field("drained", outcome.drained);
  out.key("blockers").array([&] {
    for (const Reason& blocker : outcome.blockers) {
      out.value(BlockerMessage{.object = blocker.subject, .reason = blocker.text, .code = blocker.code});
    }
  });
}

http::Response postPlacements(const Call& call, const PlacementsRequest& request) {
  const auto slot = call.service.takeSlot();
  const Snapshot snapshot = call.snapshot(request.at);
  Notices notices = snapshot.notices;
  const Scenario scenario = readScenario(request, call.body, snapshot, notices);
  const Outcome outcome = whatIf(snapshot, scenario);

  outcome.gaps.addTo(notices);
  for (const Placement& placement : outcome.placements) {
    const ObjectRef workload{placement.identity.kind, placement.ns, placement.identity.name};
    for (const Notice& note : placement.notes) notices.push_back(attributedTo(workload, note));
  }
  const auto items = [&](json::Writer& out) {
    for (const Placement& placement : outcome.placements) out.object([&] { writePlacement(out, placement); });
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) { writeVerdict(out, scenario, outcome); });
}

}  // namespace

Routes placementRoutes() {
  return {{"POST", "/api/v1/placements", handledBy(postPlacements), {Audience::Readers, rights::toSimulate()}}};
}

}  // namespace allot::api
