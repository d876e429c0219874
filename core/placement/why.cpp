#include "core/placement/why.h"

#include "core/model/notice_codes.h"
#include "core/placement/domains.h"
#include "core/placement/placer.h"
#include "shared/base/error.h"

namespace allot {
namespace {

using Kind = Obstacle::Kind;

/// A lack of room weighs the share of the request that is missing; anything else is a whole change.
double distanceOf(const Pod& pod, const std::vector<Obstacle>& obstacles) {
  double distance = 0;
  for (const Obstacle& it : obstacles) {
    const Amount request = amountIn(pod.effective->requests, it.subject);
    distance += it.kind != Kind::Resources || request == Amount() ? 1
                : it.missing < request                            ? it.missing / request
                                                                  : 1.5;
  }
  return distance;
}

/// Not rounded, since it may be copied into a spec.
std::string exact(std::string_view resource, Amount amount) {
  if (resource == kCpu)
    return amount.value % 1000 == 0 ? std::to_string(amount.value / 1000) : fmt::format("{}m", amount.value);
  return formatQuantity(amount);
}

std::string remedy(const Pod& pod, const Node& node, const Obstacle& it) {
  switch (it.kind) {
    case Kind::Domain:
      return "change its schedulerName, or the domains' labels on " + node.name;
    case Kind::Cordon:
      return "uncordon " + node.name;
    case Kind::NodeName:
      return "drop its nodeName";
    case Kind::Taint:
      return "tolerate the taint " + it.subject;
    case Kind::Affinity: {
      Selector lacking = selectorOf(pod.constraints->nodeSelector);
      if (const auto& terms = pod.constraints->nodeAffinity; !terms.empty())
        lacking.insert(lacking.end(), terms[0].labels.begin(), terms[0].labels.end());
      std::erase_if(lacking, [&](const Requirement& requirement) { return matches({requirement}, node.labels); });
      return lacking.empty()
                 ? "loosen its node affinity"
                 : fmt::format("label {} so that {} holds, or stop requiring that", node.name, formatSelector(lacking));
    }
    case Kind::Ports:
      return "use another host port";
    case Kind::Spread:
      return "loosen its topology spread, or label the node for it";
    case Kind::Neighbours:
      return contains(it.reason, "existing pods") ? "move the pod whose anti-affinity keeps it off " + node.name
                                                  : "loosen its pod affinity or anti-affinity";
    case Kind::Resources:
      break;
  }
  if (it.subject == kPods) return fmt::format("take {} off {}", counted(it.missing.value, "pod"), node.name);
  const Amount request = amountIn(pod.effective->requests, it.subject);
  std::vector<std::string> ways;
  if (it.missing < request) {
    Amount room = request - it.missing;
    if (it.subject == kMemory && room.value > (1 << 20)) room.value -= room.value % (1 << 20);
    ways.push_back(fmt::format("lower its {} request from {} to {}", it.subject, exact(it.subject, request),
                               exact(it.subject, room)));
  }
  if (amountIn(node.allocatable, it.subject) >= request)
    ways.push_back(fmt::format("free {} of {} on {}", display(it.subject, it.missing), it.subject, node.name));
  return ways.empty() ? fmt::format("add a node with {} of {}", exact(it.subject, request), it.subject)
                      : join(ways, ", or ");
}

void addNotes(const Snapshot& snapshot, const Pod& pod, Room& room, Explanation& explanation) {
  std::vector<std::string> notes;
  for (const auto& what : pod.constraints->unmodelled)
    notes.push_back(fmt::format("it relies on {}, which Allot doesn't model", what));
  const auto yields = [&](const PodPtr& other) {
    return other->priority < pod.priority && !other->node.empty() && other->active();
  };
  if (!explanation.canRun && std::ranges::any_of(snapshot.pods(), yields))
    notes.emplace_back("preemption, which Allot doesn't model, may make room for it");
  const std::string& scheduler = pod.constraints->schedulerName;
  if (scheduler != kDefaultScheduler && !pod.scheduling.seenByScheduler && !anyServes(room.domains(), scheduler)) {
    explanation.canRun = false;
    notes.push_back(fmt::format("nobody is known to serve its scheduler name {}", scheduler));
    if (explanation.change.empty()) explanation.change = "start that scheduler, or drop its schedulerName";
  }
  for (const auto& gate : pod.scheduling.gates) {
    notes.push_back(
        gate == kSchedulingGateName
            ? "Allot's gate holds it until an aggregator with --enforce placement, or `allot release`, lifts that"
            : "the scheduling gate " + gate + " holds it");
    if (gate == kSchedulingGateName) continue;
    explanation.canRun = false;
    if (explanation.change.empty()) explanation.change = "have the owner of the gate " + gate + " lift it";
  }
  for (auto& text : notes) explanation.notes.push_back({notice::kNotModelled, std::nullopt, text});
}

}  // namespace

Explanation explain(const Snapshot& snapshot, const Pod& pod) {
  if (!pod.node.empty())
    return {.canRun = true, .summary = "It is on node " + pod.node + ", so the scheduler is done with it."};
  Explanation explanation;
  Gaps gaps;
  Placer placer(snapshot, gaps, Strategy::LeastRequested);
  const auto seat = placer.seatOf(pod);
  placer.withdraw(pod);
  // A pod that is still to be placed by its policy is judged as it will be; any other as it is.
  const Decision decision = pod.gated() || pod.uid.empty() ? placer.decide(pod) : Decision{};
  const Subset* subset = decision.subset ? &decision.policy->subsets[*decision.subset] : nullptr;
  explanation.subset = decision.subset || !seat ? decision.subsetName() : seat->subsetName();
  Room& room = placer.room();
  auto obstacles = room.obstacles(pod, subset);
  for (size_t i = 0; i < obstacles.size(); ++i)
    explanation.nodes.push_back({room.node(i).name, std::move(obstacles[i])});
  std::ranges::stable_sort(explanation.nodes, {}, [&](const auto& it) { return distanceOf(pod, it.obstacles); });

  const auto fitting = std::ranges::count_if(explanation.nodes, [](const auto& it) { return it.obstacles.empty(); });
  const std::string reasons = formatReasons(room.reasons(pod, subset));
  explanation.canRun = fitting > 0;
  explanation.summary =
      fmt::format("{}/{} nodes are available{}{}.", fitting, room.size(), reasons.empty() ? "" : ": ", reasons);
  if (decision.policy != nullptr && !decision.subset) {
    explanation.canRun = false;
    explanation.summary = fmt::format("No subset of ResourcePolicy {} may take it: {}.", decision.policy->meta.name,
                                      join(decision.steps, "; "));
    explanation.change = "raise a subset's bound, add a subset, or give the waiting pods a node";
  } else if (fitting == 0 && !explanation.nodes.empty()) {
    Pod held = pod;
    held.constraints = room.within(pod, subset);
    std::vector<std::string> remedies;
    for (const Obstacle& it : explanation.nodes[0].obstacles)
      remedies.push_back(remedy(held, *snapshot.node(explanation.nodes[0].node), it));
    remedies.erase(std::unique(remedies.begin(), remedies.end()), remedies.end());
    explanation.change = join(remedies, "; and ");
  } else if (fitting == 0) {
    explanation.change = "add a node";
  }
  addNotes(snapshot, pod, room, explanation);
  return explanation;
}

}  // namespace allot
