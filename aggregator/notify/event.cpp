#include "aggregator/notify/event.h"

#include "aggregator/store/sqlite/digest.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::notify {
namespace {

constexpr std::pair<std::string_view, std::string Event::*> kTextFields[] = {{"id", &Event::id},
                                                                             {"kind", &Event::kind},
                                                                             {"type", &Event::type},
                                                                             {"severity", &Event::severity},
                                                                             {"object", &Event::object},
                                                                             {"workload", &Event::workload},
                                                                             {"namespace", &Event::ns},
                                                                             {"pod", &Event::pod},
                                                                             {"container", &Event::container},
                                                                             {"node", &Event::node},
                                                                             {"message", &Event::message},
                                                                             {"advice", &Event::advice},
                                                                             {"link", &Event::link}};

std::string idOf(std::string_view text) {
  return fmt::format("{:016x}", static_cast<uint64_t>(history::digestOf(text)));
}

std::string linkTo(const Settings& settings, const std::vector<std::string_view>& path) {
  std::string link = settings.externalUrl + "/#";
  for (const std::string_view part : path) link += "/" + http::escape(part);
  return link;
}

std::string linkToSubject(const Settings& settings, const Event& event) {
  if (!event.pod.empty()) return linkTo(settings, {"namespaces", event.ns, "pods", event.pod});
  if (const auto owner = split(event.workload, '/'); owner.size() == 2)
    return linkTo(settings, {"namespaces", event.ns, "workloads", owner[0], owner[1]});
  return event.node.empty() ? linkTo(settings, {"findings"}) : linkTo(settings, {"nodes", event.node});
}

std::string adviceOn(const Kill& kill) {
  if (const std::optional<AboveRequest>& above = kill.furthestAboveRequest) {
    return fmt::format(
        "{} was furthest above its request: it used {}, and requested {}. Raise that request, or limit it.",
        above->name, display(above->used), display(above->request));
  }
  if (kill.scope == KillScope::Node) return "Look for pods that use more than they request.";
  return "Raise the limit; if use only ever rises, look for a leak.";
}

}  // namespace

std::string Event::topic() const { return fmt::format("{} {}", type, workload.empty() ? object : ns + "/" + workload); }

Event eventOf(const Settings& settings, const history::Episode& episode) {
  const Finding& finding = episode.finding;
  const Subject& subject = finding.subject;
  // Two replicas open a finding at slightly different times.
  Event event{.id = idOf(fmt::format("{} {} {}", keyOf(finding.type, subject), nameOf(finding.severity),
                                     formatTime(floorTo(episode.opened, 1h)))),
              .kind = "finding",
              .type = finding.type,
              .severity = std::string(nameOf(finding.severity)),
              .object = subject.object,
              .workload = episode.workload,
              .ns = subject.ns,
              .pod = subject.object.starts_with("Pod/") ? std::string(split(subject.object, '/').back()) : "",
              .container = subject.container,
              .node = subject.node,
              .message = messageWithNeighbours(finding),
              .advice = finding.advice,
              .time = episode.opened};
  event.link = linkToSubject(settings, event);
  return event;
}

Event eventOf(const Settings& settings, const Snapshot& snapshot, const history::StoredKill& stored) {
  const Kill& kill = stored.kill;
  Event event{
      .id = idOf(kill.node + " " + stored.agentId.value_or(kill.id)),
      .kind = "kill",
      .type = std::string(nameOf(kill.kind)),
      .severity = kill.kind == KillKind::Oom && kill.scope == KillScope::Node ? "critical" : "warning",
      .object = kill.pod.empty() ? "Cgroup/" + kill.node + kill.cgroup : ObjectRef{"Pod", kill.ns, kill.pod}.key(),
      .ns = kill.ns,
      .pod = kill.pod,
      .container = kill.container,
      .node = kill.node,
      .message = describe(kill),
      .advice = adviceOn(kill),
      .link = linkTo(settings, {"kills"}) + "?node=" + http::escape(kill.node),
      .time = kill.time};
  for (const Pod* pod : snapshot.podsOn(kill.node)) {
    if (pod->ns == kill.ns && pod->name == kill.pod) event.workload = pod->owner.kind + "/" + pod->owner.name;
  }
  return event;
}

Event sampleEvent(const Settings& settings, Time time) {
  return {.id = randomId(),
          .kind = "test",
          .type = "test",
          .severity = "warning",
          .object = "Allot",
          .message = "Somebody ran `allot notify test`",
          .advice = "Nothing is wrong.",
          .link = linkTo(settings, {"findings"}),
          .time = time};
}

std::string encodeEvent(const Event& event) {
  return json::objectText([&](json::Writer& out) {
    for (const auto& [name, member] : kTextFields) out.fieldOrNull(name, event.*member);
    out.field("time", event.time);
  });
}

Event decodeEvent(std::string_view text) {
  json::Parser parser;
  const json::Value root = parser.parse(text);
  Event event{.time = root["time"].time().value_or(Time())};
  for (const auto& [name, member] : kTextFields) event.*member = root[name].string();
  return event;
}

}  // namespace allot::notify
