#include "core/placement/why.h"

#include "aggregator/api/call.h"
#include "aggregator/cluster/decode/builtin.h"
#include "aggregator/cluster/decode/kinds.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

/// What the scheduler, an autoscaler or we have said about the pod, oldest first.
std::vector<PodEvent> eventsOf(const Call& call, const Snapshot& snapshot, const Pod& pod, Notices& warnings) {
  std::vector<PodEvent> events;
  for (const PodEvent& event : snapshot.all<PodEvent>().seenSoFar().inNamespace(pod.ns)) {
    if (event.pod == pod.name) events.push_back(event);
  }
  try {
    if (call.service.cluster) {
      json::Parser parser;
      const std::string target =
          http::makeTarget(kEventResource.path(pod.ns), {{"fieldSelector", "involvedObject.uid=" + pod.uid}});
      for (const auto& item : parser.parse(kube::Client(call.service.cluster).call("GET", target))["items"].items()) {
        PodEvent event = readEvent(item);
        if (!call.isPast() || event.time <= snapshot.time) events.push_back(std::move(event));
      }
    }
  } catch (const Error& error) {
    warnings.push_back(
        {notice::kEventsUnreadable, std::nullopt, fmt::format("its Events can't be read: {}", error.what())});
  }
  // Events expire after an hour; the condition doesn't.
  if (pod.scheduling.unschedulable && std::ranges::count(events, "FailedScheduling", &PodEvent::reason) == 0) {
    events.push_back({.pod = pod.name,
                      .source = pod.constraints->schedulerName,
                      .reason = "Unschedulable",
                      .message = *pod.scheduling.unschedulable});
  }
  std::ranges::stable_sort(events, {}, &PodEvent::time);
  return events;
}

void writeNode(json::Writer& out, const Explanation::OnNode& node) {
  std::vector<std::string> all;
  std::vector<std::string> reported;
  Amounts missing;
  for (const Obstacle& obstacle : node.obstacles) {
    all.push_back(obstacle.reason.text);
    if (obstacle.reported) reported.push_back(obstacle.reason.text);
    if (obstacle.reason.code == reason::kInsufficient) missing[obstacle.reason.subject] = obstacle.missing;
  }
  out.field("node", node.node);
  out.field("fits", all.empty());
  out.field("reasons", reported);
  out.key("causes").array([&] {
    for (const Obstacle& obstacle : node.obstacles) {
      if (obstacle.reported) out.object([&] { writeCause(out, obstacle.reason); });
    }
  });
  out.field("obstacles", all);
  out.field("missing", missing);
}

}  // namespace

http::Response getWhy(const Call& call) {
  const auto turn = call.service.takeTurn();
  const Snapshot snapshot = call.snapshot();
  const Pod* pod = snapshot.pod(call.names[0], call.names[1]);
  if (pod == nullptr)
    fail(Fault::NotFound, "there is no pod {} in namespace {}", quote(call.names[1]), quote(call.names[0]));
  const Explanation explanation = explain(snapshot, *pod);
  Notices warnings = snapshot.notices;
  warnings.insert(warnings.end(), explanation.notes.begin(), explanation.notes.end());
  explanation.gaps.addTo(warnings);
  const auto events = eventsOf(call, snapshot, *pod, warnings);
  const auto items = [&](json::Writer& out) {
    for (const auto& node : explanation.nodes) out.object([&] { writeNode(out, node); });
  };
  return answer(items, warnings, [&](json::Writer& out) {
    out.field("fits", explanation.canRun);
    out.field("summary", explanation.summary);
    out.fieldOrNull("subset", explanation.subset);
    out.fieldOrNull("nearest", explanation.nodes.empty() ? "" : explanation.nodes.front().node);
    out.fieldOrNull("change", explanation.change);
    out.key("events").array([&] {
      for (const PodEvent& event : events) {
        out.object([&] {
          out.field("time", event.time);
          out.field("source", event.source);
          out.field("reason", event.reason);
          out.field("message", event.message);
        });
      }
    });
  });
}

}  // namespace allot::api
