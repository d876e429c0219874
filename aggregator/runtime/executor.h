#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "aggregator/runtime/controller.h"

namespace allot::runtime {

class ClusterClient;
class EventRecorder;

/// Applies what a controller asks for, and records it. Each controller has one, with connections of its own.
class Executor {
 public:
  /// What these point to must outlive the executor.
  struct Options {
    const Clock* clock = &systemClock();
    ClusterClient* client = nullptr;  ///< May be null for a controller that only records.
    Journal* journal = nullptr;       ///< Without one, nothing is stored.
    EventRecorder* events = nullptr;  ///< Without one, no Events are written.
    /// Whether the leader's term still lasts. It is asked before each request. Empty means that it always does.
    std::function<bool()> inTerm;
    size_t concurrency = 1;
  };

  explicit Executor(Options options) : options_(std::move(options)) {}

  /// Records and applies one batch. Returns a result for each action, and then for each sequence.
  std::vector<Result> execute(const Reconciled& work);
  /// Executes `work`, hands the results to `controller`, and goes on until that asks for no more. Returns its last
  /// answer, which says when to come back.
  Reconciled complete(Controller& controller, Reconciled work);

 private:
  struct Review {
    bool allowed = false;
    SteadyTime expires;
  };

  Result apply(const Action& action);
  Result run(const Sequence& sequence);
  bool rbacAllows(const Permission& permission);
  void store(const JournalEntries& entries) const;
  void emit(const Event& event) const;

  const Options options_;
  std::mutex reviewsMutex_;
  std::map<Permission, Review> reviews_;
};

}  // namespace allot::runtime
