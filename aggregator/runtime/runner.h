#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/runtime/cluster_client.h"
#include "aggregator/runtime/executor.h"
#include "aggregator/runtime/loop/clock_guard.h"

namespace allot::runtime {

/// A controller, and how it is run.
struct ControllerSpec {
  std::string activity;  ///< For the log, such as "placing pods".
  std::shared_ptr<Controller> controller;
  /// Takes the cheapest snapshot that has what the controller reads. Without it the snapshot is empty.
  std::function<Snapshot(Caches&)> snapshot;
  size_t concurrency = 1;
  /// How long the requests under way, and those of `Controller::finish`, may take at shutdown.
  Duration shutdownGrace = 2s;
  bool needsPresentTime = false;  ///< It waits while the clocks disagree about the present.
  kube::Client::RetryAfter retryAfter = kube::Client::RetryAfter::Wait;
};

/// What the controllers of one term share. What it points to must outlive them.
struct Environment {
  Caches* caches = nullptr;
  std::shared_ptr<kube::Cluster> cluster;  ///< Its `mayWrite` says whether the term lasts. Null without a cluster.
  Journal* journal = nullptr;
  EventRecorder* events = nullptr;
  const ClockGuard* guard = nullptr;  ///< With it, controllers get the believed time.
};

/// Runs one controller on a thread of its own: it takes a snapshot, reconciles, executes, and waits.
class Runner {
 public:
  Runner(ControllerSpec spec, const Environment& environment);
  /// Waits for the controller's last writes, but no longer than its grace period.
  ~Runner();

  /// Begins the shutdown without waiting, so that several controllers can use their grace periods at once.
  void requestStop();

 private:
  Duration step(const std::stop_token& stop);
  bool waitsForClock() const;
  void finish();
  const Clock& clock() const { return environment_.guard == nullptr ? systemClock() : *environment_.guard; }
  bool inTerm() const { return !environment_.cluster || environment_.cluster->mayWrite(); }

  const ControllerSpec spec_;
  const Environment environment_;
  std::stop_source abort_;
  ApiServerClient client_;
  Executor executor_;
  std::promise<void> finished_;
  SteadyTime deadline_;
  std::jthread thread_;
};

}  // namespace allot::runtime
