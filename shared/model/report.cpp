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
  out.field("activity", measurement.activity);
  out.field("notices", measurement.notices);
  out.field("resourceErrors", measurement.resourceErrors);
  out.field("readsKernelLog", measurement.readsKernelLog);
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

template <class Figures, size_t N>
Figures readFigures(const json::Value& value, const std::array<NamedFigure<Figures>, N>& names) {
  Figures figures;
  if (!value) return figures;
  thread_local std::vector<json::Value> found;
  std::array<std::string_view, N> keys;
  std::ranges::transform(names, keys.begin(), &NamedFigure<Figures>::name);
  value.pick(keys, found);
  for (size_t i = 0; i < N; ++i) figures.*names.at(i).member = found[i].number();
  return figures;
}

/// A cgroup's fields, in the order in which they are written, so that `Value::pick` reads them in one pass. A large
/// cluster sends 60,000 cgroups a second.
constexpr std::array<std::string_view, 26> kCgroupFields{
    "path",       "kind",           "podUid",       "containerId",        "namespace",    "pod",      "container",
    "cpuShares",  "cpuWeight",      "cpuLimit",     "memoryLimit",        "cpuUsed",      "cpuPeak",  "memoryUsed",
    "memoryPeak", "cpuSeconds",     "cpuThrottled", "cpuUnderContention", "memoryGrowth", "pressure", "oomKills",
    "gone",       "coveredSeconds", "populated",    "activity",           "coreMask"};

consteval size_t indexOf(std::string_view field) {
  size_t index = 0;
  while (kCgroupFields.at(index) != field) ++index;
  return index;
}

/// The cgroups of a pod come one after another, and share most of their names.
CgroupReport readCgroup(const std::vector<json::Value>& fields, Duration covered, const CgroupReport& previous,
                        TextBlock& texts) {
  const SharedText path = texts.add(fields[indexOf("path")].required().text());
  CgroupReport cgroup{
      .path = path,
      .kind = readEnum<CgroupKind>(fields[indexOf("kind")], kCgroupKinds),
      .gone = fields[indexOf("gone")].boolean(),
      .podUid = texts.add(fields[indexOf("podUid")].text(), previous.podUid),
      .containerId = texts.add(fields[indexOf("containerId")].text(), path),
      .ns = texts.add(fields[indexOf("namespace")].text(), previous.ns),
      .pod = texts.add(fields[indexOf("pod")].text(), previous.pod),
      .container = texts.add(fields[indexOf("container")].text()),
      .enforced = {readCount(fields[indexOf("cpuShares")]), readCount(fields[indexOf("cpuWeight")]),
                   readUnit<Millicores>(fields[indexOf("cpuLimit")]), readUnit<Bytes>(fields[indexOf("memoryLimit")])},
      .usage = {readUnit<Millicores>(fields[indexOf("cpuUsed")]), readUnit<Millicores>(fields[indexOf("cpuPeak")]),
                readUnit<Bytes>(fields[indexOf("memoryUsed")]), readUnit<Bytes>(fields[indexOf("memoryPeak")])},
      .pressure = readFigures(fields[indexOf("pressure")], kPressureFigures),
      .cpuSeconds = fields[indexOf("cpuSeconds")].number(),
      .cpuThrottled = fields[indexOf("cpuThrottled")].number(),
      .cpuContended = readUnit<Millicores>(fields[indexOf("cpuUnderContention")]),
      .oomKills = readCount(fields[indexOf("oomKills")]),
      .covered = readSeconds(fields[indexOf("coveredSeconds")], covered),
      .activity = readFigures(fields[indexOf("activity")], kActivityFigures),
      .coreMask = readCount(fields[indexOf("coreMask")]),
  };
  if (const auto& populated = fields[indexOf("populated")]) cgroup.populated = populated.boolean();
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
  measurement.pressure = readFigures(value["pressure"], kPressureFigures);
  measurement.activity = readFigures(value["activity"], kActivityFigures);
  measurement.cpuLimits = {Millicores(readCount(value["limits"][kCpu]).value_or(0)),
                           readCount(value["unbounded"][kCpu]).value_or(0)};
  measurement.memoryLimits = {Bytes(readCount(value["limits"][kMemory]).value_or(0)),
                              readCount(value["unbounded"][kMemory]).value_or(0)};
  measurement.notices = value["notices"].strings();
  measurement.resourceErrors = value["resourceErrors"].stringMap();
  if (const json::Value reads = value["readsKernelLog"]) measurement.readsKernelLog = reads.boolean();
  const auto cgroups = value["cgroups"].items();
  measurement.cgroups.reserve(cgroups.size());
  std::vector<json::Value> fields;
  TextBlock texts;
  const CgroupReport none;
  for (const auto& cgroup : cgroups) {
    cgroup.pick(kCgroupFields, fields);
    const CgroupReport& previous = measurement.cgroups.empty() ? none : measurement.cgroups.back();
    measurement.cgroups.push_back(readCgroup(fields, measurement.covered, previous, texts));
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
  out.field("memoryGrowth", std::optional<Growth>(cgroup.memoryGrowth));
  out.field("pressure", cgroup.pressure);
  out.field("oomKills", cgroup.oomKills);
  out.field("gone", cgroup.gone);
  out.field("coveredSeconds", inSeconds(cgroup.covered));
  out.field("populated", cgroup.populated);
  out.field("activity", cgroup.activity);
  if (cgroup.coreMask) out.field("coreMask", cgroup.coreMask);
}

void write(json::Writer& out, const Pressure& pressure) {
  out.object([&] {
    for (const auto& [name, member] : kPressureFigures) out.field(name, pressure.*member);
  });
}

void write(json::Writer& out, const Activity& activity) {
  out.object([&] {
    for (const auto& [name, member] : kActivityFigures) {
      if (activity.*member) out.field(name, activity.*member);
    }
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
