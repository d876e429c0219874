#include "aggregator/controllers/placement/decisions.h"

#include <utility>

namespace allot {
namespace {

using runtime::Event;

struct DecisionKind {
  const char* action;
  const char* eventReason;
  Event::Type eventType;
};

constexpr DecisionKind kPlaced{"placed", "SubsetPlaced", Event::Type::Normal};
constexpr DecisionKind kLifted{"lifted", "SubsetLifted", Event::Type::Normal};
constexpr DecisionKind kWaiting{"waiting", "SubsetWaiting", Event::Type::Warning};
constexpr DecisionKind kHeld{"held", "SubsetHeld", Event::Type::Warning};
constexpr DecisionKind kReplaced{"replaced", "SubsetReplaced", Event::Type::Warning};

Event::InvolvedObject involved(const Pod& pod) {
  return {.apiVersion = "v1", .kind = "Pod", .ns = pod.ns, .name = pod.name, .uid = pod.uid};
}

DecisionReport report(const DecisionKind& kind, const Pod& pod, const Decision& decision, std::string message,
                      Time time) {
  if (!decision.steps.empty()) message += ": " + join(decision.steps, "; ");
  if (decision.subset && !decision.node) message += " (" + formatReasons(decision.reasons) + ")";
  return {.record = {.time = time,
                     .action = kind.action,
                     .ns = pod.ns,
                     .pod = pod.name,
                     .podUid = pod.uid,
                     .policy = decision.policy == nullptr ? "" : decision.policy->meta.name,
                     .subset = std::string(decision.subsetName()),
                     .message = message,
                     .reasons = decision.reasons,
                     .created = pod.scheduling.created},
          .event = {.about = involved(pod),
                    .identity = pod.uid + message,
                    .type = kind.eventType,
                    .reason = kind.eventReason,
                    .message = message,
                    .time = time}};
}

}  // namespace

DecisionReport reportRelease(const PlacementActions::Release& release, Time time) {
  const Pod& pod = *release.pod;
  const Decision& decision = release.decision;
  if (!decision.subset) return report(kLifted, pod, decision, "No policy selects it any more", time);
  const std::string subset =
      fmt::format("subset {} of ResourcePolicy {}", decision.subsetName(), decision.policy->meta.name);
  if (!decision.node) return report(kWaiting, pod, decision, "Waits for " + subset, time);
  DecisionReport placed = report(kPlaced, pod, decision, "Goes to " + subset, time);
  placed.record.node = release.node;
  return placed;
}

DecisionReport reportHold(const Pod& pod, const Decision& decision, Time time) {
  return report(kHeld, pod, decision,
                fmt::format("No subset of ResourcePolicy {} may take it yet", decision.policy->meta.name), time);
}

DecisionReport reportReplacement(const Pod& pod, const Decision& decision, Time time) {
  const auto& assignment = pod.scheduling.assignment;
  std::string message = fmt::format("Deleted while waiting for subset {}, so that its replacement can go to {}",
                                    assignment ? assignment->subset : "", decision.subsetName());
  return report(kReplaced, pod, decision, std::move(message), time);
}

Event refusalEvent(const Pod& pod, const std::string& why, Time time) {
  return {.about = involved(pod),
          .identity = pod.uid + "refused",
          .type = Event::Type::Warning,
          .reason = "SubsetRefused",
          .message = why,
          .time = time};
}

}  // namespace allot
