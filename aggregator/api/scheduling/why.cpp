#include "core/placement/why.h"

#include <algorithm>

#include "aggregator/api/messages/reasons.h"
#include "aggregator/api/messages/scheduling.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/decode/builtin.h"
#include "aggregator/cluster/decode/kinds.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

struct WhyRequest : Request {
  using Request::Request;
  std::string ns = given.inPath("namespace");
  std::string name = given.inPath("name");
  std::optional<Time> at = given.at();
};

EventMessage messageOf(const PodEvent& event) { return {event.time, event.source, event.reason, event.message}; }

/// A cluster has too many Events to watch, so those of one pod are listed when they are needed.
void addListedEvents(const Call& call, const Pod& pod, std::optional<Time> at, std::vector<EventMessage>& events) {
  const std::string target =
      http::makeTarget(kEventResource.path(pod.ns), {{"fieldSelector", "involvedObject.uid=" + pod.uid}});
  const std::string list = kube::Client(call.service.cluster).call("GET", target);
  json::Parser parser;
  for (const json::Value& item : parser.parse(list)["items"].items()) {
    const PodEvent event = readEvent(item);
    if (!at || event.time <= at) events.push_back(messageOf(event));
  }
}

/// What the scheduler, an autoscaler or Allot has said about the pod, oldest first.
std::vector<EventMessage> eventsOf(const Call& call, const Snapshot& snapshot, const Pod& pod, std::optional<Time> at,
                                   Notices& notices) {
  std::vector<EventMessage> events;
  for (const PodEvent& event : snapshot.all<PodEvent>().seenSoFar().inNamespace(pod.ns)) {
    if (event.pod == pod.name) events.push_back(messageOf(event));
  }
  try {
    if (call.service.cluster) addListedEvents(call, pod, at, events);
  } catch (const Error& error) {
    notices.push_back(
        {notice::kEventsUnreadable, ObjectRef{"Pod", pod.ns, pod.name}, "its Events can't be read", error.what()});
  }
  // Events expire after an hour, but the pod's PodScheduled condition keeps the scheduler's message.
  if (pod.scheduling.unschedulable && std::ranges::count(events, "FailedScheduling", &EventMessage::reason) == 0) {
    events.push_back({.source = pod.constraints->schedulerName,
                      .reason = "Unschedulable",
                      .message = *pod.scheduling.unschedulable});
  }
  std::ranges::stable_sort(events, {}, &EventMessage::time);
  return events;
}

void writeNode(json::Writer& out, const Explanation::OnNode& node) {
  std::vector<std::string> reported;
  std::vector<std::string> all;
  Amounts missing;
  for (const Obstacle& obstacle : node.obstacles) {
    all.push_back(obstacle.reason.text);
    if (obstacle.reported) reported.push_back(obstacle.reason.text);
    if (obstacle.reason.code == reason::kInsufficient) missing[obstacle.reason.subject] = obstacle.missing;
  }
  out.field("node", node.node);
  out.field("fits", node.obstacles.empty());
  out.field("reasons", reported);
  out.key("causes").array([&] {
    for (const Obstacle& obstacle : node.obstacles) {
      if (obstacle.reported) out.object([&] { writeCauseFields(out, obstacle.reason); });
    }
  });
  out.field("obstacles", all);
  out.field("missing", missing);
}

http::Response getWhy(const Call& call, const WhyRequest& request) {
  const auto slot = call.service.takeSlot();
  const Snapshot snapshot = call.snapshot(request.at);
  const Pod* pod = snapshot.pod(request.ns, request.name);
  if (pod == nullptr) {
    throw Error(Fault::NotFound,
                fmt::format("there is no pod {} in namespace {}", quote(request.name), quote(request.ns)),
                {.object = ObjectRef{"Pod", request.ns, request.name}.key()});
  }
  const Explanation explanation = explain(snapshot, *pod);
  Notices notices = snapshot.notices;
  explanation.gaps.addTo(notices);
  notices.insert(notices.end(), explanation.notes.begin(), explanation.notes.end());
  const std::vector<EventMessage> events = eventsOf(call, snapshot, *pod, request.at, notices);

  const auto items = [&](json::Writer& out) {
    for (const Explanation::OnNode& node : explanation.nodes) out.object([&] { writeNode(out, node); });
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    out.field("fits", explanation.canRun);
    out.field("summary", explanation.summary);
    out.fieldOrNull("subset", explanation.subset);
    out.fieldOrNull("nearest", explanation.nodes.empty() ? "" : explanation.nodes.front().node);
    out.fieldOrNull("change", explanation.change);
    out.field("events", events);
  });
}

}  // namespace

Routes whyRoutes() {
  const Access access{.audience = Audience::Readers,
                      .rights = {rights::kListEvents, rights::toList(rights::kPolicies, Right::Scope::Namespace),
                                 rights::toList(rights::kDomains, Right::Scope::Cluster)}};
  return {{"GET", "/api/v1/namespaces/{namespace}/pods/{name}/why", handledBy(getWhy), access}};
}

}  // namespace allot::api
