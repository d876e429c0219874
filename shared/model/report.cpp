#include "shared/model/report.h"

#include "shared/json/value.h"
#include "shared/json/writer.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

constexpr std::array<std::string_view, 6> kCgroupKinds{"other", "kubepods", "pod", "container", "sandbox", "service"};
constexpr size_t kMaxNameLength = 253;
constexpr size_t kUsualSize = 400'000;

template <class Cpu, class Memory>
void writePair(json::Writer& out, std::string_view name, const Cpu& cpu, const Memory& memory) {
  out.key(name).object([&] {
    out.field(kCpu, cpu);
    out.field(kMemory, memory);
  });
}

void writeFields(json::Writer& out, const Measurement& measurement) {
  out.field("intervalSeconds", inSeconds(measurement.interval));
  out.field("coveredSeconds", inSeconds(measurement.covered));
  out.field("hierarchy", measurement.hierarchy);
  out.field("pageSize", measurement.pageSize);
  writePair(out, "capacity", measurement.cpuCapacity, measurement.memoryCapacity);
  writePair(out, "limits", measurement.cpuLimits.total, measurement.memoryLimits.total);
  writePair(out, "unbounded", measurement.cpuLimits.unbounded, measurement.memoryLimits.unbounded);
  writePair(out, "overcommit", measurement.cpuLimits.total / measurement.cpuCapacity,
            measurement.memoryLimits.total / measurement.memoryCapacity);
  writeFields(out, measurement.usage);
  out.field("pressure", measurement.pressure);
  out.field("notices", measurement.notices);
  out.field("resourceErrors", measurement.resourceErrors);
  out.key("cgroups").array([&] {
    for (const auto& cgroup : measurement.cgroups) out.object([&] { writeFields(out, cgroup); });
  });
}

Duration readSeconds(const json::Value& value, Duration absent) {
  const auto seconds = value.number();
  if (seconds && (*seconds < 0 || *seconds > inSeconds(24h))) value.fail("must be between 0 and a day");
  return seconds ? fromSeconds(*seconds) : absent;
}

std::string readName(const json::Value& value) {
  if (value.text().empty() || value.text().size() > kMaxNameLength) value.fail("must be 1 to 253 characters");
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

/// A cgroup's fields, in the order in which they are written, so that `Value::pick` reads them in one pass. A large
/// cluster sends 60,000 cgroups a second.
constexpr std::array<std::string_view, 23> kCgroupFields{
    "path",         "kind",       "podUid",     "containerId", "namespace",     "pod",
    "container",    "cpuShares",  "cpuWeight",  "cpuLimit",    "memoryLimit",   "cpuUsed",
    "cpuPeak",      "memoryUsed", "memoryPeak", "cpuSeconds",  "cpuThrottled",  "cpuUnderContention",
    "memoryGrowth", "pressure",   "oomKills",   "gone",        "coveredSeconds"};

consteval size_t indexOf(std::string_view field) {
  size_t index = 0;
  while (kCgroupFields.at(index) != field) ++index;
  return index;
}

CgroupReport readCgroup(const std::vector<json::Value>& fields, Duration covered) {
  CgroupReport cgroup{
      .path = fields[indexOf("path")].required().string(),
      .kind = readEnum<CgroupKind>(fields[indexOf("kind")], kCgroupKinds),
      .podUid = fields[indexOf("podUid")].string(),
      .containerId = fields[indexOf("containerId")].string(),
      .ns = fields[indexOf("namespace")].string(),
      .pod = fields[indexOf("pod")].string(),
      .container = fields[indexOf("container")].string(),
      .enforced = {readCount(fields[indexOf("cpuShares")]), readCount(fields[indexOf("cpuWeight")]),
                   readUnit<Millicores>(fields[indexOf("cpuLimit")]), readUnit<Bytes>(fields[indexOf("memoryLimit")])},
      .usage = {readUnit<Millicores>(fields[indexOf("cpuUsed")]), readUnit<Millicores>(fields[indexOf("cpuPeak")]),
                readUnit<Bytes>(fields[indexOf("memoryUsed")]), readUnit<Bytes>(fields[indexOf("memoryPeak")])},
      .pressure = readPressure(fields[indexOf("pressure")]),
      .cpuSeconds = fields[indexOf("cpuSeconds")].number(),
      .cpuThrottled = fields[indexOf("cpuThrottled")].number(),
      .cpuContended = readUnit<Millicores>(fields[indexOf("cpuUnderContention")]),
      .oomKills = readCount(fields[indexOf("oomKills")]),
      .gone = fields[indexOf("gone")].boolean(),
      .covered = readSeconds(fields[indexOf("coveredSeconds")], covered),
  };
  if (const auto growth = fields[indexOf("memoryGrowth")]) {
    cgroup.memoryGrowth = Growth{readPositive<Bytes>(growth["perSecond"]), readSeconds(growth["windowSeconds"], 0s)};
  }
  return cgroup;
}

Measurement readMeasurement(const json::Value& value) {
  Measurement measurement;
  measurement.interval = readSeconds(value["intervalSeconds"], 10s);
  measurement.covered = readSeconds(value["coveredSeconds"], measurement.interval);
  measurement.hierarchy = value["hierarchy"].string();
  measurement.cpuCapacity = readPositive<Millicores>(value["capacity"][kCpu]);
  measurement.memoryCapacity = readPositive<Bytes>(value["capacity"][kMemory]);
  if (value["pageSize"]) measurement.pageSize = readPositive<Bytes>(value["pageSize"]);
  measurement.usage = readUsage(value);
  measurement.pressure = readPressure(value["pressure"]);
  measurement.cpuLimits = {Millicores(readCount(value["limits"][kCpu]).value_or(0)),
                           readCount(value["unbounded"][kCpu]).value_or(0)};
  measurement.memoryLimits = {Bytes(readCount(value["limits"][kMemory]).value_or(0)),
                              readCount(value["unbounded"][kMemory]).value_or(0)};
  measurement.notices = value["notices"].strings();
  measurement.resourceErrors = value["resourceErrors"].stringMap();
  const auto cgroups = value["cgroups"].items();
  measurement.cgroups.reserve(cgroups.size());
  std::vector<json::Value> fields;
  for (const auto& cgroup : cgroups) {
    cgroup.pick(kCgroupFields, fields);
    measurement.cgroups.push_back(readCgroup(fields, measurement.covered));
  }
  return measurement;
}

}  // namespace

std::string_view nameOf(CgroupKind kind) { return kCgroupKinds.at(static_cast<size_t>(kind)); }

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
