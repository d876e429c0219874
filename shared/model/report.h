#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/boxed.h"
#include "shared/base/shared_text.h"
#include "shared/base/small_optional.h"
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
  SmallOptional<Millicores> cpu;
  SmallOptional<Millicores> cpuPeak;
  SmallOptional<Bytes> memory;      ///< The working set.
  SmallOptional<Bytes> memoryPeak;  ///< The working set.

  /// The peak, or the mean where the source gives no peak.
  std::optional<Millicores> highestCpu() const { return std::max(cpuPeak.get(), cpu.get()); }
  std::optional<Bytes> highestMemory() const { return std::max(memoryPeak.get(), memory.get()); }
};

/// The fraction of the interval in which some task stalled for the resource, and in which all did.
struct Pressure {
  SmallOptional<double> cpu;
  SmallOptional<double> memory;
  SmallOptional<double> io;
  SmallOptional<double> cpuFull;
  SmallOptional<double> memoryFull;
  SmallOptional<double> ioFull;
};

/// What tells the cause of a stall.
struct Activity {
  SmallOptional<double> throttledTime;  ///< The fraction of the interval in which its own quota was used up.
  SmallOptional<double> cpuWaiting;     ///< Without pressure: the fraction in which its threads waited for a core.
  SmallOptional<double> swap;           ///< In bytes.
  SmallOptional<double> ioRead;         ///< In bytes a second, as is `ioWrite`.
  SmallOptional<double> ioWrite;
  SmallOptional<double> limitHits;  ///< How often in a second its memory reached its limit.
  SmallOptional<double> refaults;   ///< The pages a second that were read back after they had been reclaimed.
};

template <class Figures>
struct NamedFigure {
  std::string_view name;
  SmallOptional<double> Figures::*member;
};
constexpr std::array<NamedFigure<Pressure>, 6> kPressureFigures{{{"cpu", &Pressure::cpu},
                                                                 {"memory", &Pressure::memory},
                                                                 {"io", &Pressure::io},
                                                                 {"cpuFull", &Pressure::cpuFull},
                                                                 {"memoryFull", &Pressure::memoryFull},
                                                                 {"ioFull", &Pressure::ioFull}}};
constexpr std::array<NamedFigure<Activity>, 7> kActivityFigures{{{"throttledTime", &Activity::throttledTime},
                                                                 {"cpuWaiting", &Activity::cpuWaiting},
                                                                 {"swap", &Activity::swap},
                                                                 {"ioRead", &Activity::ioRead},
                                                                 {"ioWrite", &Activity::ioWrite},
                                                                 {"limitHits", &Activity::limitHits},
                                                                 {"refaults", &Activity::refaults}}};

/// A mask of cores has core N at bit N modulo this, so that JSON's numbers can hold it.
constexpr size_t kBitsOfCoreMask = 52;

/// Memory that has risen steadily for `window`.
struct Growth {
  Bytes perSecond;
  Duration window{};
};

/// The cgroup's own settings. What it inherits from a parent is not here.
struct Enforced {
  SmallOptional<int64_t> cpuShares;  ///< v1
  SmallOptional<int64_t> cpuWeight;  ///< v2
  SmallOptional<Millicores> cpuLimit;
  SmallOptional<Bytes> memoryLimit;
};

/// The aggregator of a large cluster holds 600,000 of these, so its members are the small kinds of text and number.
struct CgroupReport {
  SharedText path;
  CgroupKind kind = CgroupKind::Other;
  bool gone = false;  ///< It ended during the interval.
  /// Whether it or a cgroup below it has a process. Agents of release 0.1.0 don't say, and history doesn't keep it.
  std::optional<bool> populated;
  SharedText podUid;
  SharedText containerId;
  SharedText ns;         ///< From the kubelet's log folders.
  SharedText pod;        ///< From the kubelet's log folders.
  SharedText container;  ///< From the kubelet's log folders.
  Enforced enforced;
  Usage usage;
  Pressure pressure;
  SmallOptional<double> cpuSeconds;        ///< Since the cgroup was made.
  SmallOptional<double> cpuThrottled;      ///< The share of quota periods in which it was throttled.
  SmallOptional<Millicores> cpuContended;  ///< What it gets when every cgroup is busy.
  Boxed<Growth> memoryGrowth;
  SmallOptional<int64_t> oomKills;
  Duration covered{};  ///< How much of the interval it was sampled for.
  Activity activity;
  SmallOptional<int64_t> coreMask;  ///< Set where a cpuset keeps it off some of the node's cores.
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
  std::optional<bool> readsKernelLog;  ///< An agent of release 0.1.0 doesn't say.
  Activity activity;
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
/// It leaves out what is not known.
void write(json::Writer& out, const Activity& activity);
void write(json::Writer& out, const Report& report);
/// Throws, naming the field. Unknown fields are ignored, so a newer agent may add some.
Report parseReport(std::string_view text);

}  // namespace allot
