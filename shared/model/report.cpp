#include "shared/model/report.h"

#include "shared/json/value.h"
#include "shared/json/writer.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

constexpr std::array<std::string_view, 6> kKinds{"other", "kubepods", "pod", "container", "sandbox", "service"};
constexpr size_t kLongestName = 253, kUsualSize = 400'000;

template <class Cpu, class Memory>
void writePair(json::Writer& out, std::string_view name, const Cpu& cpu, const Memory& memory) {
  out.key(name).object([&] {
    out.field(kCpu, cpu);
    out.field(kMemory, memory);
  });
}

void writeFields(json::Writer& out, const Measurement& m) {
  out.field("intervalSeconds", inSeconds(m.interval));
  out.field("coveredSeconds", inSeconds(m.covered));
  out.field("hierarchy", m.hierarchy);
  out.field("pageSize", m.pageSize);
  writePair(out, "capacity", m.cpuCapacity, m.memoryCapacity);
  writePair(out, "limits", m.cpuLimits.total, m.memoryLimits.total);
  writePair(out, "unbounded", m.cpuLimits.unbounded, m.memoryLimits.unbounded);
  writePair(out, "overcommit", m.cpuLimits.total / m.cpuCapacity, m.memoryLimits.total / m.memoryCapacity);
  writeFields(out, m.usage);
  out.field("pressure", m.pressure);
  out.field("notices", m.notices);
  out.field("resourceErrors", m.resourceErrors);
  out.key("cgroups").array([&] {
    for (const auto& cgroup : m.cgroups) out.object([&] { writeFields(out, cgroup); });
  });
}

Duration readSeconds(const json::Value& value, Duration absent) {
  const auto seconds = value.number();
  if (seconds && (*seconds < 0 || *seconds > inSeconds(24h))) value.fail("must be between 0 and a day");
  return seconds ? fromSeconds(*seconds) : absent;
}

std::string readName(const json::Value& value) {
  if (value.text().empty() || value.text().size() > kLongestName) value.fail("must be 1 to 253 characters");
  return value.string();
}

template <class U>
U readPositive(const json::Value& value) {
  const U unit = *readUnit<U>(value.required());
  if (unit.value == 0) value.fail("must be more than 0");
  return unit;
}

Usage readUsage(const json::Value& value) {
  return {readUnit<Millicores>(value["cpuUsed"]), readUnit<Millicores>(value["cpuPeak"]),
          readUnit<Bytes>(value["memoryUsed"]), readUnit<Bytes>(value["memoryPeak"])};
}

Pressure readPressure(const json::Value& value) {
  return {value["cpu"].number(), value["memory"].number(), value["io"].number()};
}

/// In the order in which they are written: a large cluster sends 60,000 of these a second.
constexpr std::array<std::string_view, 23> kCgroupFields{
    "path",         "kind",       "podUid",     "containerId", "namespace",     "pod",
    "container",    "cpuShares",  "cpuWeight",  "cpuLimit",    "memoryLimit",   "cpuUsed",
    "cpuPeak",      "memoryUsed", "memoryPeak", "cpuSeconds",  "cpuThrottled",  "cpuUnderContention",
    "memoryGrowth", "pressure",   "oomKills",   "gone",        "coveredSeconds"};

consteval size_t place(std::string_view field) {
  size_t index = 0;
  while (kCgroupFields.at(index) != field) ++index;
  return index;
}

CgroupReport readCgroup(const std::vector<json::Value>& it, Duration covered) {
  CgroupReport cgroup{
      .path = it[place("path")].required().string(),
      .kind = readEnum<CgroupKind>(it[place("kind")], kKinds),
      .podUid = it[place("podUid")].string(),
      .containerId = it[place("containerId")].string(),
      .ns = it[place("namespace")].string(),
      .pod = it[place("pod")].string(),
      .container = it[place("container")].string(),
      .enforced = {readCount(it[place("cpuShares")]), readCount(it[place("cpuWeight")]),
                   readUnit<Millicores>(it[place("cpuLimit")]), readUnit<Bytes>(it[place("memoryLimit")])},
      .usage = {readUnit<Millicores>(it[place("cpuUsed")]), readUnit<Millicores>(it[place("cpuPeak")]),
                readUnit<Bytes>(it[place("memoryUsed")]), readUnit<Bytes>(it[place("memoryPeak")])},
      .pressure = readPressure(it[place("pressure")]),
      .cpuSeconds = it[place("cpuSeconds")].number(),
      .cpuThrottled = it[place("cpuThrottled")].number(),
      .cpuContended = readUnit<Millicores>(it[place("cpuUnderContention")]),
      .oomKills = readCount(it[place("oomKills")]),
      .gone = it[place("gone")].boolean(),
      .covered = readSeconds(it[place("coveredSeconds")], covered),
  };
  if (const auto growth = it[place("memoryGrowth")]) {
    cgroup.memoryGrowth = Growth{readPositive<Bytes>(growth["perSecond"]), readSeconds(growth["windowSeconds"], 0s)};
  }
  return cgroup;
}

Measurement readMeasurement(const json::Value& value) {
  Measurement m;
  m.interval = readSeconds(value["intervalSeconds"], 10s);
  m.covered = readSeconds(value["coveredSeconds"], m.interval);
  m.hierarchy = value["hierarchy"].string();
  m.cpuCapacity = readPositive<Millicores>(value["capacity"][kCpu]);
  m.memoryCapacity = readPositive<Bytes>(value["capacity"][kMemory]);
  if (value["pageSize"]) m.pageSize = readPositive<Bytes>(value["pageSize"]);
  m.usage = readUsage(value);
  m.pressure = readPressure(value["pressure"]);
  m.cpuLimits = {Millicores(readCount(value["limits"][kCpu]).value_or(0)),
                 readCount(value["unbounded"][kCpu]).value_or(0)};
  m.memoryLimits = {Bytes(readCount(value["limits"][kMemory]).value_or(0)),
                    readCount(value["unbounded"][kMemory]).value_or(0)};
  m.notices = value["notices"].strings();
  m.resourceErrors = value["resourceErrors"].stringMap();
  const auto cgroups = value["cgroups"].items();
  m.cgroups.reserve(cgroups.size());
  std::vector<json::Value> fields;
  for (const auto& cgroup : cgroups) {
    cgroup.pick(kCgroupFields, fields);
    m.cgroups.push_back(readCgroup(fields, m.covered));
  }
  return m;
}

}  // namespace

std::string_view nameOf(CgroupKind kind) { return kKinds.at(static_cast<size_t>(kind)); }

static void write(json::Writer& out, const Growth& growth) {
  out.object([&] {
    out.field("perSecond", growth.perSecond);
    out.field("windowSeconds", inSeconds(growth.window));
  });
}

void writeFields(json::Writer& out, const Usage& usage) {
  out.field("cpuUsed", usage.cpu);
  out.field("cpuPeak", usage.cpuPeak);
  out.field("memoryUsed", usage.memory);
  out.field("memoryPeak", usage.memoryPeak);
}

void writeFields(json::Writer& out, const Enforced& enforced) {
  out.field("cpuShares", enforced.cpuShares);
  out.field("cpuWeight", enforced.cpuWeight);
  out.field("cpuLimit", enforced.cpuLimit);
  out.field("memoryLimit", enforced.memoryLimit);
}

void writeFields(json::Writer& out, const CgroupReport& cgroup) {
  out.field("path", cgroup.path);
  out.field("kind", nameOf(cgroup.kind));
  out.fieldOrNull("podUid", cgroup.podUid);
  out.fieldOrNull("containerId", cgroup.containerId);
  out.fieldOrNull("namespace", cgroup.ns);
  out.fieldOrNull("pod", cgroup.pod);
  out.fieldOrNull("container", cgroup.container);
  writeFields(out, cgroup.enforced);
  writeFields(out, cgroup.usage);
  out.field("cpuSeconds", cgroup.cpuSeconds);
  out.field("cpuThrottled", cgroup.cpuThrottled);
  out.field("cpuUnderContention", cgroup.cpuContended);
  out.field("memoryGrowth", cgroup.memoryGrowth);
  out.field("pressure", cgroup.pressure);
  out.field("oomKills", cgroup.oomKills);
  out.field("gone", cgroup.gone);
  out.field("coveredSeconds", inSeconds(cgroup.covered));
}

void write(json::Writer& out, const Pressure& pressure) {
  out.object([&] {
    out.field("cpu", pressure.cpu);
    out.field("memory", pressure.memory);
    out.field("io", pressure.io);
  });
}

void write(json::Writer& out, const Report& report) {
  out.object([&] {
    out.field("node", report.node);
    out.field("spool", report.spool);
    out.field("sequence", report.sequence);
    out.field("time", report.time);
    if (report.measurement) writeFields(out, *report.measurement);
    out.field("kills", report.kills);
  });
}

Report parseReport(std::string_view text) {
  // A parser keeps its buffers, which saves time on the usual report and would waste memory after a huge one.
  thread_local json::Parser usual;
  std::optional<json::Parser> large;
  const json::Value root = (text.size() < kUsualSize ? usual : large.emplace()).parse(text);
  Report report{
      .node = readName(root["node"]),
      .spool = readName(root["spool"]),
      .sequence = *readCount(root["sequence"].required()),
      .time = *root["time"].required().time(),
  };
  if (root["cgroups"]) report.measurement = readMeasurement(root);
  for (const auto& item : root["kills"].items()) {
    report.kills.push_back(readKill(item));
    report.kills.back().node = report.node;
  }
  return report;
}

}  // namespace allot
