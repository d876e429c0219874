#include "core/placement/why/why.h"

#include <algorithm>

#include "aggregator/api/messages/reasons.h"
#include "aggregator/api/messages/scheduling.h"
#include "aggregator/api/messages/verdict.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/scheduling/why_events.h"
#include "aggregator/api/service.h"
#include "core/model/notice_codes.h"
#include "core/placement/limited.h"
#include "core/placement/stuck/stuck.h"
#include "core/placement/why/bound_pod.h"
#include "core/placement/why/limited_explanation.h"

namespace allot::api {
namespace {

struct WhyRequest : Request {
  using Request::Request;
  std::string ns = given.inPath("namespace");
  std::string name = given.inPath("name");
  std::optional<Time> at = given.at();
};

struct StuckRequest : Request {
  using Request::Request;
  std::string ns = given.text("namespace");
  std::string workload = given.text("workload");
  std::optional<Time> at = given.at();
};

/// What the scheduler, the kubelet, an autoscaler or Allot has said about the pod, oldest first.
std::vector<EventMessage> eventsOf(const Snapshot& snapshot, const Pod& pod) {
  std::vector<EventMessage> events;
  for (const PodEvent* event : PodEvents(snapshot).of(pod)) {
    events.push_back({event->time, event->source, event->reason, event->message});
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
  out.field("blockedBy", node.blockedBy);
  out.field("heldFor", node.heldFor);
}

/// One cause that is certain makes it a no, whatever doubt there is about other pods.
void writeStuckVerdict(json::Writer& out, const StuckReport& report) {
  Gaps withoutDoubts;
  for (const Notice& gap : report.gaps.unknowns()) withoutDoubts.note(gap);
  writeVerdictFields(out, withoutDoubts, report.verdict() != Verdict::No);
}

void writeExplanation(json::Writer& out, const Explanation& explanation) {
  out.field("summary", explanation.summary);
  out.field("details", explanation.details);
  out.fieldOrNull("change", explanation.change);
}

void writeCauseAndVictims(json::Writer& out, const Explanation& explanation) {
  if (explanation.cause) {
    out.key("cause").object([&] { writeCauseFields(out, *explanation.cause); });
  } else {
    out.key("cause").null();
  }
  out.key("preempt").array([&] {
    for (const Explanation::Victim& victim : explanation.victims) {
      out.object([&] {
        out.field("namespace", victim.ns);
        out.field("pod", victim.pod);
        out.fieldOrNull("node", victim.node);
      });
    }
  });
}

/// The pod may be in the part of the input that could not be read.
Explanation explainAbsentPod(const Snapshot& snapshot, const ObjectRef& pod) {
  const std::string text = fmt::format("there is no pod {} in namespace {}", quote(pod.name), quote(pod.ns));
  Explanation explanation{.summary = "The input is incomplete, and in what Allot could read " + text + "."};
  for (const Notice& given : snapshot.notices) {
    if (given.code == notice::kInputIncomplete) explanation.gaps.note(given);
  }
  if (explanation.gaps.empty()) throw Error(Fault::NotFound, text, {.object = pod.key()});
  return explanation;
}

Notices noticesOf(const EventLister& lister, const Call& call) {
  return call.caller.limited ? limitedNotices(lister.notices(), call.ns) : lister.notices();
}

http::Response getWhy(const Call& call, const WhyRequest& request) {
  const auto slot = call.service.takeSlot();
  Snapshot snapshot = call.snapshot(request.at);
  const Pod* pod = snapshot.pod(request.ns, request.name);
  EventLister lister(call, snapshot, request.at);
  if (pod != nullptr) lister.addThoseOf(*pod);
  Explanation explanation =
      pod != nullptr ? explain(snapshot, *pod) : explainAbsentPod(snapshot, {"Pod", request.ns, request.name});
  const bool limited = call.caller.limited;
  if (limited && pod == nullptr) explanation.gaps = limitedGaps(explanation.gaps, request.ns);
  if (limited && pod != nullptr) explanation = limitedExplanation(explanation, request.ns);

  Notices notices = snapshot.notices;
  explanation.gaps.addTo(notices);
  notices.insert(notices.end(), explanation.notes.begin(), explanation.notes.end());
  std::ranges::copy(noticesOf(lister, call), std::back_inserter(notices));
  const auto items = [&](json::Writer& out) {
    for (const Explanation::OnNode& node : explanation.nodes) out.object([&] { writeNode(out, node); });
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    writeVerdictFields(out, explanation.gaps, !explanation.cause);
    writeExplanation(out, explanation);
    writeCauseAndVictims(out, explanation);
    out.fieldOrNull("subset", explanation.subset);
    out.fieldOrNull("nearest", explanation.nodes.empty() ? "" : explanation.nodes.front().node);
    // Events are others' words, and name nodes.
    out.field("events", pod != nullptr && !limited ? eventsOf(snapshot, *pod) : std::vector<EventMessage>());
    if (!limited) return;
    out.field("limited", true);
    writeReasons(out, explanation.availability ? explanation.availability->reasons : Reasons());
  });
}

void writeStuckGroup(json::Writer& out, const StuckGroup& group) {
  writeCauseFields(out, group.cause);
  out.field("verdict", nameOf(group.verdict));
  out.field("count", group.count);
  out.key("workloads").array([&] {
    for (const StuckPods& entry : group.workloads) {
      out.object([&] {
        out.field("namespace", entry.ns);
        out.field("kind", entry.workload.kind);
        out.field("name", entry.workload.name);
        out.field("count", entry.count);
        out.field("pods", entry.names);
        writeExplanation(out, entry.explanation);
      });
    }
  });
}

void writeRolloutProgress(json::Writer& out, const RolloutProgress& rollout) {
  out.field("replicas", rollout.replicas);
  out.field("updated", rollout.updated);
  out.field("stuck", rollout.stuck);
}

/// In a misspelt namespace nothing is stuck, and that must not pass for good news.
void checkEmptyNamespace(const Snapshot& snapshot, const std::string& ns, Notices& notices) {
  const Known<Namespace> namespaces = snapshot.all<Namespace>();
  const bool allAreKnown = snapshot.origin == Origin::Cluster && namespaces.health().state == Health::State::Listed;
  if (allAreKnown && namespaces.seenSoFar().find("", ns) == nullptr) {
    fail(Fault::NotFound, "there is no namespace {}", quote(ns));
  }
  notices.push_back(shownToEveryone({notice::kNamespaceEmpty, ObjectRef{"Namespace", "", ns},
                                     fmt::format("the namespace {} holds no pod and no workload", quote(ns))}));
}

http::Response getStuck(const Call& call, const StuckRequest& request) {
  if (!request.workload.empty() && request.ns.empty()) refuse("workload: needs its namespace");
  const auto slot = call.service.takeSlot();
  Snapshot snapshot = call.snapshot(request.at);
  EventLister lister(call, snapshot, request.at);
  lister.addWarningsIn(request.ns);
  const StuckReport report =
      findStuck(snapshot, {request.ns, request.workload, lister.failedCreates(), call.caller.limited});
  // With a gap, the workload may be among what could not be read.
  if (!request.workload.empty() && !report.foundWorkload && report.gaps.empty()) {
    fail(Fault::NotFound, "there is no {} in namespace {}", quote(request.workload), quote(request.ns));
  }

  Notices notices = snapshot.notices;
  if (!report.foundWorkload && request.workload.empty() && !request.ns.empty()) {
    checkEmptyNamespace(snapshot, request.ns, notices);
  }
  report.gaps.addTo(notices);
  notices.insert(notices.end(), report.notes.begin(), report.notes.end());
  std::ranges::copy(noticesOf(lister, call), std::back_inserter(notices));
  const auto items = [&](json::Writer& out) {
    for (const StuckGroup& group : report.groups) out.object([&] { writeStuckGroup(out, group); });
  };
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    writeStuckVerdict(out, report);
    if (report.rollout) out.key("rollout").object([&] { writeRolloutProgress(out, *report.rollout); });
    if (call.caller.limited) out.field("limited", true);
  });
}

}  // namespace

Routes whyRoutes() {
  constexpr Right::Scope kNamespace = Right::Scope::Namespace;
  const Rights forFullView{rights::toList(rights::kPolicies, kNamespace),
                           rights::toList(rights::kDomains, Right::Scope::Cluster)};
  const Rights forPod{rights::kListPods, rights::kListEvents};
  // Pods that were never created tell of their workloads, and of what refuses them.
  Rights forWorkloads = forPod;
  for (const std::string_view kind : {"deployments", "statefulsets", "daemonsets", "replicasets"}) {
    forWorkloads.push_back({"list", "apps", kind, kNamespace});
  }
  forWorkloads.push_back({"list", "batch", "jobs", kNamespace});
  forWorkloads.push_back({"list", "", "resourcequotas", kNamespace});
  forWorkloads.push_back({"list", "", "limitranges", kNamespace});
  const Access toPod{Audience::Readers, forPod, LimitedView{"at", true}, forFullView};
  const Access toWorkloads{Audience::Readers, forWorkloads, LimitedView{"namespace workload at", true}, forFullView};
  return {{"GET", "/api/v1/namespaces/{namespace}/pods/{name}/why", handledBy(getWhy), toPod},
          {"GET", "/api/v1/why", handledBy(getStuck), toWorkloads}};
}

}  // namespace allot::api
