#pragma once

#include <string>
#include <vector>

#include "aggregator/runtime/controller.h"
#include "aggregator/runtime/loop/work_queue.h"

namespace allot {

/// Keeps each ResourcePolicy's status up to date, and leaves an Event for each new problem. It is apart from the
/// placement controller so that no pod waits for a status.
class PolicyStatusController : public runtime::Controller {
 public:
  runtime::Reconciled reconcile(const Snapshot& snapshot, runtime::Instant now) override;
  runtime::Reconciled handleResults(const std::vector<runtime::Result>& results, runtime::Instant now) override;

 private:
  struct Sent {
    std::string policy;
    std::string status;
    std::vector<runtime::Event> newProblems;
  };

  std::vector<Sent> sent_;
  ByName<std::string> lastWritten_;  ///< By UID.
  runtime::WorkQueue failed_{{.first = 500ms, .max = 30s}};
};

}  // namespace allot
