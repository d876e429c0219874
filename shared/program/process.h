#pragma once

#include <functional>
#include <string>
#include <thread>

#include "shared/base/file.h"
#include "shared/base/time.h"

namespace allot {

enum ExitCode : int { kExitYes = 0, kExitNo = 1, kExitBadInput = 2, kExitUnreachable = 3, kExitCantTell = 4 };

/// Runs `body`. A failure becomes a line on standard error and the exit code for its kind.
int runProgram(std::string_view name, const std::function<int()>& body);

/// Takes over SIGTERM and SIGINT. Make it before any thread, so that all inherit the mask.
class StopSignal {
 public:
  StopSignal();
  StopSignal(StopSignal&&) = delete;
  ~StopSignal();
  /// Readable once a signal has come.
  int fd() const { return readEnd_.get(); }
  /// Whether a signal came within `duration`.
  bool wait(Duration duration) const;

 private:
  Descriptor readEnd_;
  Descriptor writeEnd_;
  std::thread waiter_;
};

/// Raises the soft limit on open files to the hard limit.
void raiseOpenFileLimit();
size_t openFileLimit();

/// /var/lib/allot for root, else ~/.local/state/allot.
std::string defaultStateFolder();

}  // namespace allot
