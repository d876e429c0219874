#include "aggregator/api/call.h"
#include "aggregator/cluster/files/documents.h"
#include "core/model/notice_codes.h"
#include "core/placement/what_if.h"
#include "shared/json/encoding.h"

namespace allot::api {
namespace {

Workload workloadOf(UnadmittedPod draft) {
  Workload workload = workloadNamed(draft.pod.ns, {"Pod", draft.pod.name});
  workload.tasks.push_back({"", std::move(draft)});
  return workload;
}

/// One that the cluster has: by its template, or else by one of its pods.
Workload findWorkload(const Snapshot& snapshot, const std::string& ns, const std::string& name) {
  for (const std::string_view kind : Workload::kKinds) {
    for (const Workload& workload : workloadsOfKind(snapshot, kind).seenSoFar().inNamespace(ns)) {
      if (history::isWorkload(kind, workload.meta.name, name)) return workload;
    }
  }
  std::optional<Workload> found;
  for (const PodPtr& pod : snapshot.podsIn(ns)) {
    if (!pod->active() || !history::isWorkload(pod->owner.kind, pod->owner.name, name)) continue;
    if (!found) {
      found = workloadNamed(ns, pod->owner);
      found->tasks.push_back({"", {*pod}, 0});
    }
    if (pod->owner == found->identity()) ++found->tasks.front().replicas;
  }
  if (!found) fail(Fault::NotFound, "workload: there is no {} in the namespace {}", quote(name), quote(ns));
  return *found;
}

Scenario readScenario(const Call& call, const Snapshot& snapshot, Notices& warnings) {
  Scenario scenario{.options = {call.choice("strategy", {"least-requested", "most-requested"}) == "most-requested"
                                    ? Strategy::MostRequested
                                    : Strategy::LeastRequested,
                                call.count("replicas", 0, kMaxPlaced), call.flag("max"), call.flag("explain")},
                    .drain = call.text("drain"),
                    .like = call.text("like"),
                    .addNodes = call.count("addNodes", 0, kMaxAddedNodes)};
  if (scenario.addNodes && scenario.like.empty()) refuse("addNodes: needs `like`, the node to copy");
  if (scenario.options.max && scenario.options.replicas) refuse("give max or replicas, not both");

  std::string body = call.request.body;
  const std::string ns = call.text("namespace").empty() ? "default" : call.text("namespace");
  Documents documents = readDocuments(json::toUtf8(body), ns);
  warnings.insert(warnings.end(), documents.notices.begin(), documents.notices.end());
  ByName<size_t> places;
  scenario.workloads.reserve(documents.objects.size());
  const auto addWorkload = [&](Workload workload) {
    const bool generated = workload.meta.name.ends_with('-');
    const auto [at, isNew] = places.emplace(
        fmt::format("{} {}/{}", workload.meta.kind, workload.meta.ns, workload.meta.name), scenario.workloads.size());
    if (isNew || generated) return scenario.workloads.push_back(std::move(workload));
    warnings.push_back({notice::kGivenTwice, std::nullopt, at->first + " is given again; the later one counts"});
    scenario.workloads[at->second] = std::move(workload);
  };
  if (!call.text("workload").empty()) addWorkload(findWorkload(snapshot, ns, call.text("workload")));
  for (Manifest& manifest : documents.objects) {
    if (const std::string error = errorIn(manifest); !error.empty()) refuse("{}", error);
    if (auto* workload = std::get_if<Workload>(&manifest)) addWorkload(std::move(*workload));
    if (auto* draft = std::get_if<UnadmittedPod>(&manifest)) addWorkload(workloadOf(std::move(*draft)));
    if (auto* pod = std::get_if<PodPtr>(&manifest)) addWorkload(workloadOf({**pod}));
    if (auto* node = std::get_if<NodePtr>(&manifest)) scenario.nodes.push_back(*node);
    if (auto* object = std::get_if<std::shared_ptr<Object>>(&manifest)) scenario.objects.push_back(*object);
    if (auto* skipped = std::get_if<Skipped>(&manifest); skipped != nullptr && skipped->notice)
      warnings.push_back(*skipped->notice);
  }
  if (scenario.workloads.empty() && (scenario.options.max || (scenario.drain.empty() && scenario.like.empty())))
    refuse("there is no pod or workload to place");
  return scenario;
}

void writeSpots(json::Writer& out, std::string_view name, const std::vector<PodPlacement>& spots) {
  out.key(name).array([&] {
    for (const PodPlacement& spot : spots) {
      out.object([&] {
        if (!spot.pod.empty()) out.field("pod", spot.pod);
        if (!spot.node.empty() || name != "pending") out.fieldOrNull("node", spot.node);
        out.fieldOrNull("subset", spot.subset);
        if (name != "pending") return;
        out.field("reasons", countsByText(spot.reasons));
        writeCauses(out, "causes", spot.reasons);
      });
    }
  });
}

void writePlacement(json::Writer& out, const Placement& it) {
  out.field("namespace", it.ns);
  out.field("kind", it.identity.kind);
  out.field("name", it.identity.name);
  out.fieldOrNull("policy", it.policy);
  out.field("existing", it.existing);
  writeSpots(out, "add", it.add);
  writeSpots(out, "remove", it.remove);
  writeSpots(out, "pending", it.pending);
  if (it.limitedBy) {
    out.field("max", it.add.size());
    out.field("limitedBy", countsByText(*it.limitedBy));
    writeCauses(out, "limitedByCauses", *it.limitedBy);
  }
  if (it.feasible) out.field("feasible", it.feasible);
}

}  // namespace

http::Response postPlacements(const Call& call) {
  const auto turn = call.service.takeTurn();
  const Snapshot snapshot = call.snapshot();
  Notices warnings = snapshot.notices;
  const Scenario scenario = readScenario(call, snapshot, warnings);
  const Outcome outcome = whatIf(snapshot, scenario);
  outcome.gaps.addTo(warnings);
  bool fits = outcome.blockers.empty();
  for (const Placement& it : outcome.placements) {
    for (const auto& note : it.notes)
      warnings.push_back(attributedTo({it.identity.kind, it.ns, it.identity.name}, note));
    fits = fits && it.pending.empty() && !(it.limitedBy && it.add.empty());
  }
  const auto items = [&](json::Writer& out) {
    for (const Placement& placement : outcome.placements) out.object([&] { writePlacement(out, placement); });
  };
  return answer(items, warnings, [&](json::Writer& out) {
    out.field("fits", fits);
    if (!scenario.like.empty()) {
      out.field("addedNodes", outcome.added);
      if (!scenario.options.max) out.field("nodesNeeded", outcome.nodesNeeded);
    }
    if (scenario.drain.empty()) return;
    out.field("drained", outcome.drained);
    out.key("blockers").array([&] {
      for (const Reason& blocker : outcome.blockers)
        out.value(Labels{{"object", blocker.subject}, {"reason", blocker.text}, {"code", blocker.code}});
    });
  });
}

}  // namespace allot::api
