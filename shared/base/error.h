#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace allot {

/// Why something could not be done. It decides the HTTP status and the exit code.
enum class Fault { BadInput, Unauthorized, Forbidden, NotFound, Conflict, TooLarge, Unreachable, Internal };

/// A failure. Its message is written for the operator, and may be reworded at any time. Code that must tell one failure
/// from another looks at `fault` and `cause`.
class Error : public std::runtime_error {
 public:
  struct Cause {
    /// Finer than the fault, such as "malformed-report". From Kubernetes it is the `reason` of the Status.
    std::string reason;
    std::string object;  ///< What it is about, as KIND/NAME or KIND/NAMESPACE/NAME. Either field may be empty.
  };

  Error(Fault fault, const std::string& message, Cause cause = {})
      : std::runtime_error(message), fault_(fault), cause_(std::move(cause)) {}
  Fault fault() const { return fault_; }
  const Cause& cause() const { return cause_; }
  /// The same failure in other words. Use this to add context when rethrowing, so that the cause is kept.
  Error withMessage(const std::string& message) const { return {fault_, message, cause_}; }

 private:
  Fault fault_;
  Cause cause_;
};

template <class... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fault, fmt::format(format, std::forward<Args>(args)...));
}

/// Fails with Fault::BadInput.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Fault::BadInput, fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `work`. An Error from it gains `where` (a file, an object, a flag) in front of its message.
template <class Work>
decltype(auto) within(std::string_view where, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.withMessage(fmt::format("{}: {}", where, error.what()));
  }
}

}  // namespace allot
