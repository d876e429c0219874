#pragma once

#include <functional>
#include <map>
#include <random>

#include "aggregator/cluster/watch/cache_filler.h"
#include "shared/model/report.h"
#include "tests/churn/scenario.h"

namespace allot::churn {

/// Plays a scenario: it sends the events of watches to the caches' own fillers, and makes the agents' reports.
class SimulatedCluster {
 public:
  /// Its arguments must outlive it.
  SimulatedCluster(const Scenario& scenario, Caches& caches, SpecSink& specs, std::function<void(Report)> deliver);

  Time nextEvent() const { return events_.begin()->first; }
  /// Plays what happens before `time`, with the clock set to each event's time.
  void playUntil(Time time);
  int64_t finishedPods() const { return finishedPods_; }

 private:
  struct Agent {
    int64_t sequence = 0;
    ByName<std::vector<CgroupReport>> cgroupsByPod;
  };
  using Values = ByName<std::string>;

  void at(Time time, std::function<void()> event) { events_.emplace(time, std::move(event)); }
  void addNode();
  void runCronJobs();
  void sendReports();
  void live(const Life& life, const std::string& node);
  void send(const Step& step, const Values& values);
  std::vector<CgroupReport> cgroupsOf(const Life& life, const Values& values);
  Usage randomUsage();
  std::string randomText(size_t length, std::string_view alphabet);
  std::string randomUid();

  const Scenario& scenario_;
  std::function<void(Report)> deliver_;
  ByName<std::unique_ptr<CacheFiller>> fillers_;
  std::multimap<Time, std::function<void()>> events_;
  ByName<Agent> agents_;
  std::mt19937_64 random_{1};
  json::Parser parser_;
  int64_t nodesMade_ = 0, finishedPods_ = 0;
};

}  // namespace allot::churn
