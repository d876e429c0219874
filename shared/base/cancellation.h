#pragma once

#include <exception>
#include <stop_token>

namespace allot {

/// Nobody wants the result any more. It is not an `Error`, so that code which handles bad input lets it pass.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "the work was cancelled"; }
};

/// While it exists, `stop` cancels the work of the thread that made it.
class CancellationScope {
 public:
  explicit CancellationScope(std::stop_token stop);
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;
  ~CancellationScope();

 private:
  std::stop_token outer_;
};

/// Throws `Cancelled` if this thread's work has been. It is cheap, and every loop that can take long calls it.
void throwIfCancelled();

/// What cancels this thread's work, for code that waits and so can't call `throwIfCancelled` meanwhile.
std::stop_token currentCancellation();

}  // namespace allot
