#pragma once

#include "aggregator/runtime/controller.h"
#include "core/sizing/live/targets.h"

namespace allot::sizing {

/// Works out what each SizingPolicy would give its workloads, and writes that to its status. Reading history takes a
/// while, so it is apart from the controller that must act within seconds.
class TargetController : public runtime::Controller {
 public:
  using ReadTargets = std::function<std::vector<SizingTarget>(const SizingPolicy&)>;
  explicit TargetController(ReadTargets readTargets) : readTargets_(std::move(readTargets)) {}

  runtime::Reconciled reconcile(const Snapshot& snapshot, runtime::Instant now) override;
  runtime::Reconciled handleResults(const std::vector<runtime::Result>& results, runtime::Instant now) override;

 private:
  struct Pass {
    std::string spec;
    runtime::SteadyTime next;
    std::string status;
  };

  ReadTargets readTargets_;
  ByName<Pass> passes_;  ///< By the policy's UID.
};

}  // namespace allot::sizing
