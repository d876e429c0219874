#include "agent/loop/run.h"

#include <malloc.h>
#include <poll.h>

#include <algorithm>
#include <array>

#include "agent/capacity/reconciler.h"
#include "agent/cgroup/measure.h"
#include "agent/loop/status.h"
#include "agent/oom/detector.h"
#include "shared/base/log.h"
#include "shared/json/writer.h"
#include "shared/program/process.h"
#include "shared/systemd/notifier.h"

namespace allot::agent {
namespace {

using cgroup::Moment;

constexpr size_t kKillsPerReport = 200;
constexpr Duration kShutdownFlushTimeout = 2s;

/// Two agents on one folder would send each other's reports.
Descriptor lockFolder(const std::string& folder) {
  makeDirectory(folder);
  Descriptor lock = openForReading(folder);
  if (!tryLockFile(lock)) refuse("--state-dir: another agent is using {}", folder);
  return lock;
}

std::shared_ptr<kube::Cluster> findCluster(const Settings& settings) {
  const bool needed = !settings.extendedResources.empty();
  try {
    if (auto config = kube::findConfig({settings.kubeconfig}))
      return std::make_shared<kube::Cluster>(std::move(*config));
  } catch (const Error& error) {
    if (needed || !settings.kubeconfig.empty()) throw;
    log::warning("{}; extended resources can't be applied", error.what());
  }
  if (needed) refuse("--extended-resource needs a cluster: give --kubeconfig, or run in a pod");
  return nullptr;
}

/// The agent's parts, in the order in which they depend on each other.
class Agent {
 public:
  explicit Agent(const Settings& settings)
      : settings_(settings),
        tree_(cgroup::findMounts(settings.cgroupRoot), settings.logFolder),
        lock_(lockFolder(settings.stateFolder)),
        detector_(tree_, {.bookmarkFile = settings.stateFolder + "/kills.json",
                          .journalFolder = settings.journalFolder,
                          .useKernelLog = !settings.noKernelLog}),
        reconciler_({.node = settings.node,
                     .cluster = findCluster(settings),
                     .flags = settings.extendedResources,
                     .stateFile = settings.stateFolder + "/resources.json"}),
        spool_(settings.stateFolder + "/spool", settings.spoolLimit, settings.servers.size()) {
    for (const auto& server : settings.servers) {
      senders_.emplace_back(spool_,
                            uplink::Sender::Options{.server = server,
                                                    .number = senders_.size(),
                                                    .credentials = settings.credentials,
                                                    .onInstruction = [this](const CapacityInstruction& instruction) {
                                                      reconciler_.setInstruction(instruction);
                                                    }});
    }
    server_ = serveStatus(settings, status_, spool_, senders_);
    log::info("node {}: {} on cgroup {}", settings.node, counted(std::ssize(tree_.live()), "cgroup"),
              tree_.mounts().hierarchy());
    for (const auto& notice : detector_.notices()) log::warning("{}", notice);
  }

  /// Samples and reports fall on whole steps of the wall clock, so that those of different nodes line up.
  void runUntil(const StopSignal& stop) {
    const Duration step = this->step();
    Moment sampled = Moment::now();
    Moment reported = sampled;
    tree_.sample(sampled);
    for (SystemdNotifier systemd; !waitForWork(stop, floorTo(now(), step) + step - now());) {
      systemd.alive();
      tree_.refresh();
      reportKills(false);
      const Moment moment = Moment::now();
      if (floorTo(moment.wall, step) == floorTo(sampled.wall, step)) continue;
      sampled = moment;
      tree_.sample(moment);
      const bool due = status_.reports == 0 ||
                       floorTo(moment.wall, settings_.interval) != floorTo(reported.wall, settings_.interval);
      if (due && moment.steady - reported.steady >= step / 2) {
        reported = moment;
        reportMeasurement(moment);
      }
    }
    reportKills(true);
    if (sampled.steady > reported.steady) reportMeasurement(sampled);
    if (std::ranges::any_of(senders_, &uplink::Sender::connected) || status_.kills > 0)
      spool_.waitUntilUrgentSent(kShutdownFlushTimeout);
  }

 private:
  Duration step() const { return std::min<Duration>(settings_.interval, 1s); }

  /// Returns whether to stop.
  bool waitForWork(const StopSignal& stop, Duration longest) const {
    std::array<pollfd, 3> sources{{{stop.fd(), POLLIN, 0}, {tree_.fd(), POLLIN, 0}, {detector_.fd(), POLLIN, 0}}};
    poll(sources.data(), sources.size(),
         static_cast<int>(std::clamp<Duration>(longest, 1ms, detector_.pollInterval()).count()));
    return sources[0].revents != 0;
  }

  void reportKills(bool final) {
    const std::vector<Kill> kills = detector_.poll(final);
    Report report{.node = settings_.node, .time = now()};
    for (const Kill& kill : kills) {
      log::info("{} of {} in {}", nameOf(kill.kind), kill.process.empty() ? "a process" : kill.process, kill.cgroup);
      ++status_.kills;
      report.kills.push_back(kill);
      if (report.kills.size() < kKillsPerReport && &kill != &kills.back()) continue;
      if (!senders_.empty()) spool_.add(report);
      report.kills.clear();
    }
    detector_.commit();
  }

  void reportMeasurement(Moment moment) {
    Report report{.node = settings_.node,
                  .time = floorTo(moment.wall, step()),
                  .measurement = cgroup::measure(tree_, moment, settings_.interval)};
    report.measurement->notices = detector_.notices();
    report.measurement->resourceErrors = reconciler_.errors();
    report.measurement->readsKernelLog = detector_.readsKernelLog();
    status_.cgroups = std::ssize(report.measurement->cgroups);
    if (!senders_.empty()) spool_.add(std::move(report));
    ++status_.reports;
  }

  const Settings& settings_;
  cgroup::Tree tree_;
  Descriptor lock_;
  oom::Detector detector_;
  capacity::Reconciler reconciler_;
  uplink::Spool spool_;
  std::list<uplink::Sender> senders_;
  Status status_;
  std::unique_ptr<http::Server> server_;
};

}  // namespace

void printOneReport(const Settings& settings) {
  cgroup::Tree tree(cgroup::findMounts(settings.cgroupRoot), settings.logFolder);
  tree.sample(Moment::now());
  std::this_thread::sleep_for(std::min<Duration>(settings.interval, 1s));
  tree.refresh();
  const Moment moment = Moment::now();
  tree.sample(moment);
  const Report report{.node = settings.node,
                      .spool = randomId(),
                      .sequence = 1,
                      .time = moment.wall,
                      .measurement = cgroup::measure(tree, moment, settings.interval)};
  fmt::print("{}\n", json::toText(report));
}

void run(const Settings& settings) {
  // A report's buffers go back to the system when they are freed, and threads share one heap.
  mallopt(M_MMAP_THRESHOLD, 64 << 10);
  mallopt(M_ARENA_MAX, 1);
  const StopSignal stop;
  Agent(settings).runUntil(stop);
}

}  // namespace allot::agent
