#include "core/sizing/trial/savings.h"

#include "core/plans/consolidate/consolidate.h"
#include "core/sizing/resized.h"

namespace allot {
namespace {

/// Each pod stays on its node, and has the new figures, as do the templates that its successor could come from.
Snapshot withPatches(Snapshot snapshot, const std::vector<SizingAdvice>& all) {
  std::map<const Pod*, const PodSize*> changes;
  std::map<const Workload*, const PodSize*> templates;
  for (const SizingAdvice& advice : all) {
    if (advice.verdict != Verdict::Yes) continue;
    templates[advice.subject.object] = &advice.change;
    for (const Pod* pod : advice.subject.pods) {
      changes[pod] = &advice.change;
      const Scheduling& it = pod->scheduling;
      templates[workloadsOfKind(snapshot, it.controllerKind).seenSoFar().find(pod->ns, it.controllerName)] =
          &advice.change;
    }
  }
  templates.erase(nullptr);
  std::vector<ObjectPtr> objects;
  objects.reserve(templates.size());
  for (const auto& [workload, change] : templates)
    objects.push_back(std::make_shared<Workload>(resized(*workload, *change)));
  std::vector<PodPtr> pods = snapshot.pods();
  for (PodPtr& pod : pods) {
    if (const PodSize* const* change = lookup(changes, pod.get())) pod = std::make_shared<Pod>(resized(*pod, **change));
  }
  snapshot.setPods(std::move(pods));
  snapshot.putObjects(objects);
  return snapshot;
}

std::optional<NodesSaved> savedByConsolidating(const Snapshot& snapshot) {
  const plans::StepPlan plan = plans::consolidate(snapshot, {});
  if (plan.gaps.verdict(plan.works) == Verdict::Unknown) return std::nullopt;
  NodesSaved saved{std::ranges::count(plan.steps, plans::Step::Action::Remove, &plans::Step::action)};
  Gaps unused;
  const Prices prices = pricesOf(snapshot, unused);
  CostChange change;
  for (const plans::Step& step : plan.steps) {
    if (step.action == plans::Step::Action::Remove) change.addNode(prices, *snapshot.node(step.node), 1);
  }
  if (!prices.empty() && change.unpricedNodes.empty()) saved.perHour = change.nodes;
  return saved;
}

}  // namespace

std::optional<NodesSaved> nodesSavedBy(const Snapshot& snapshot, const std::vector<SizingAdvice>& all) {
  const std::optional<NodesSaved> today = savedByConsolidating(snapshot);
  std::optional<NodesSaved> then = today ? savedByConsolidating(withPatches(snapshot, all)) : std::nullopt;
  if (!then) return std::nullopt;
  then->nodes -= today->nodes;
  then->perHour = then->perHour && today->perHour ? std::optional(*then->perHour - *today->perHour) : std::nullopt;
  return then;
}

}  // namespace allot
