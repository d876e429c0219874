#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace allot {

/// Why something could not be done. It decides the HTTP status and the exit code.
enum class Fault { BadInput, Unauthorized, Forbidden, NotFound, Conflict, TooLarge, Unreachable, Internal };

/// A failure whose message is written for the operator.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fault, fmt::format(format, std::forward<Args>(args)...));
}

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
    fail(error.fault(), "{}: {}", where, error.what());
  }
}

}  // namespace allot
