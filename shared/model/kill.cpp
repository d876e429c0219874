#include "shared/model/kill.h"

#include "shared/json/writer.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

constexpr std::array<std::string_view, 3> kKillKinds{"oom-kill", "eviction", "systemd-oomd"};
constexpr std::array<std::string_view, 3> kScopes{"own", "parent", "node"};

}  // namespace

std::string_view nameOf(KillKind kind) { return kKillKinds.at(static_cast<size_t>(kind)); }
std::string_view causeOf(KillScope scope) { return scope == KillScope::Node ? "node" : "limit"; }

static void write(json::Writer& out, const MemorySample& sample) {
  out.object([&] {
    out.field("time", sample.time);
    out.field("used", sample.used);
  });
}

static void write(json::Writer& out, const MemoryUser& user) {
  out.object([&] {
    out.field("cgroup", user.cgroup);
    out.fieldOrNull("namespace", user.ns);
    out.fieldOrNull("pod", user.pod);
    out.fieldOrNull("container", user.container);
    out.field("used", user.used);
  });
}

static void write(json::Writer& out, const AboveRequest& it) {
  out.object([&] {
    out.field("name", it.name);
    out.field("used", it.used);
    out.field("request", it.request);
  });
}

std::string describe(const Kill& kill) {
  if (kill.kind != KillKind::Oom) return kill.message;
  std::string victim = kill.process.empty() ? "A process" : "Process " + kill.process;
  if (!kill.container.empty()) victim += " in container " + kill.container;
  if (kill.scope == KillScope::Node) return victim + " was OOM-killed: the node ran out of memory";
  const std::string whose = kill.scope == KillScope::Own ? "its" : "a parent cgroup's";
  const std::string size = kill.limit ? " of " + display(*kill.limit) : "";
  return fmt::format("{} was OOM-killed at {} memory limit{}", victim, whose, size);
}

void writeFields(json::Writer& out, const Kill& kill) {
  out.field("id", kill.id);
  out.field("kind", nameOf(kill.kind));
  out.field("time", kill.time);
  out.fieldOrNull("node", kill.node);
  out.fieldOrNull("cgroup", kill.cgroup);
  out.fieldOrNull("namespace", kill.ns);
  out.fieldOrNull("pod", kill.pod);
  out.fieldOrNull("container", kill.container);
  out.fieldOrNull("podUid", kill.podUid);
  out.fieldOrNull("containerId", kill.containerId);
  out.fieldOrNull("process", kill.process);
  out.field("pid", kill.pid);
  out.field("processes", kill.processes);
  out.field("processMemory", kill.processMemory);
  out.field("cause", causeOf(kill.scope));
  out.field("scope", kScopes.at(static_cast<size_t>(kill.scope)));
  out.field("limit", kill.limit);
  out.fieldOrNull("limitCgroup", kill.limitCgroup);
  out.field("inferred", kill.inferred);
  out.field("sources", kill.sources);
  out.fieldOrNull("message", kill.message);
  out.field("memory", kill.memory);
  out.field("largest", kill.largest);
  if (kill.furthestAboveRequest) out.field("furthestAboveRequest", *kill.furthestAboveRequest);
}

void write(json::Writer& out, const Kill& kill) {
  out.object([&] { writeFields(out, kill); });
}

Kill readKill(const json::Value& value) {
  Kill kill{
      .id = value["id"].required().string(),
      .kind = readEnum<KillKind>(value["kind"], kKillKinds),
      .time = *value["time"].required().time(),
      .node = value["node"].string(),
      .cgroup = value["cgroup"].string(),
      .podUid = value["podUid"].string(),
      .containerId = value["containerId"].string(),
      .ns = value["namespace"].string(),
      .pod = value["pod"].string(),
      .container = value["container"].string(),
      .process = value["process"].string(),
      .pid = readCount(value["pid"]),
      .processes = readCount(value["processes"]),
      .processMemory = readUnit<Bytes>(value["processMemory"]),
      .scope = readEnum<KillScope>(value["scope"], kScopes),
      .limit = readUnit<Bytes>(value["limit"]),
      .limitCgroup = value["limitCgroup"].string(),
      .inferred = value["inferred"].boolean(),
      .sources = value["sources"].strings(),
      .message = value["message"].string(),
  };
  for (const auto& sample : value["memory"].items()) {
    kill.memory.push_back({*sample["time"].required().time(), *readUnit<Bytes>(sample["used"].required())});
  }
  for (const auto& user : value["largest"].items()) {
    kill.largest.push_back({user["cgroup"].string(), user["namespace"].string(), user["pod"].string(),
                            user["container"].string(), *readUnit<Bytes>(user["used"].required())});
  }
  return kill;
}

}  // namespace allot
