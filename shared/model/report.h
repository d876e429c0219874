#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/base/text.h"
#include "shared/base/time.h"
#include "shared/model/kill.h"
#include "shared/model/units.h"

namespace allot {

enum class CgroupKind {
  Other,     ///< A slice, a scope, or a cgroup that somebody made.
  Kubepods,  ///< `kubepods` and its QoS classes.
  Pod,
  Container,  ///< Of a pod, or of Docker or Podman.
  Sandbox,    ///< A pod's pause container, or CRI-O's monitor.
  Service,    ///< Of systemd.
};
std::string_view nameOf(CgroupKind kind);

/// The mean and the highest of the one-second samples of an interval.
struct Usage {
  std::optional<Millicores> cpu;
  std::optional<Millicores> cpuPeak;
  std::optional<Bytes> memory;      ///< The working set.
  std::optional<Bytes> memoryPeak;  ///< The working set.
};

/// The fraction of the interval in which some task stalled for the resource.
struct Pressure {
  std::optional<double> cpu;
  std::optional<double> memory;
  std::optional<double> io;
};

/// Memory that has risen steadily for `window`.
struct Growth {
  Bytes perSecond;
  Duration window{};
};

/// The cgroup's own settings. What it inherits from a parent is not here.
struct Enforced {
  std::optional<int64_t> cpuShares;  ///< v1
  std::optional<int64_t> cpuWeight;  ///< v2
  std::optional<Millicores> cpuLimit;
  std::optional<Bytes> memoryLimit;
};

struct CgroupReport {
  std::string path;
  CgroupKind kind = CgroupKind::Other;
  std::string podUid;
  std::string containerId;
  std::string ns;         ///< From the kubelet's log folders.
  std::string pod;        ///< From the kubelet's log folders.
  std::string container;  ///< From the kubelet's log folders.
  Enforced enforced;
  Usage usage;
  Pressure pressure;
  std::optional<double> cpuSeconds;        ///< Since the cgroup was made.
  std::optional<double> cpuThrottled;      ///< The share of quota periods in which it was throttled.
  std::optional<Millicores> cpuContended;  ///< What it gets when every cgroup is busy.
  std::optional<Growth> memoryGrowth;
  std::optional<int64_t> oomKills;
  bool gone = false;   ///< It ended during the interval.
  Duration covered{};  ///< How much of the interval it was sampled for.
};

/// The limits of one resource on a node, each counted once.
template <class U>
struct LimitSum {
  U total;
  int64_t unbounded = 0;  ///< How many containers, services and other leaves have no limit over them.
};

/// One interval of a node.
struct Measurement {
  Duration interval{};    ///< How often the agent reports.
  Duration covered{};     ///< How long this report's interval was.
  std::string hierarchy;  ///< v1, v2 or hybrid
  Millicores cpuCapacity;
  Bytes memoryCapacity;
  Bytes pageSize{4096};
  Usage usage;
  Pressure pressure;
  LimitSum<Millicores> cpuLimits;
  LimitSum<Bytes> memoryLimits;
  std::vector<CgroupReport> cgroups;
  std::vector<std::string> notices;    ///< Sentences that say what this agent can't see on its host.
  ByName<std::string> resourceErrors;  ///< Why an extended resource is not applied.
};

/// What an agent sends: a measurement, or kills. (node, spool, sequence) identifies it.
struct Report {
  std::string node;
  std::string spool;
  int64_t sequence = 0;
  Time time;
  std::optional<Measurement> measurement;
  std::vector<Kill> kills;
};

/// The header in which an agent states its clock, so that a report's age is known even if that clock is wrong.
constexpr std::string_view kSentAtHeader = "allot-sent-at";

/// The `error.reason` with which an aggregator refuses a report that it can never accept (status 400 or 413).
constexpr std::string_view kMalformedReport = "malformed-report";
/// The `error.reason` for a report about another node than the one that the token belongs to (status 403).
constexpr std::string_view kWrongNode = "wrong-node";

void writeFields(json::Writer& out, const Usage& usage);
void writeFields(json::Writer& out, const Enforced& enforced);
void writeFields(json::Writer& out, const CgroupReport& cgroup);
void write(json::Writer& out, const Pressure& pressure);
void write(json::Writer& out, const Report& report);
/// Throws, naming the field. Unknown fields are ignored, so a newer agent may add some.
Report parseReport(std::string_view text);

}  // namespace allot
