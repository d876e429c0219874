#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>

#include "shared/base/time.h"

namespace allot::http {

/// A stream could not be opened, broke, or went silent. Its message is a clause, such as "Connection refused".
class StreamError : public std::runtime_error {
 public:
  explicit StreamError(const std::string& why, bool timedOut = false) : std::runtime_error(why), timedOut_(timedOut) {}
  bool timedOut() const { return timedOut_; }

 private:
  bool timedOut_;
};

/// The bytes of one outgoing connection. Streams stack: TLS runs over a proxy's tunnel, which runs over TCP.
/// Calls block, and are for one thread at a time. They throw `StreamError`, or `Cancelled` once the thread's work is.
class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  /// Returns how many bytes it read: at least one, or 0 once the peer has closed.
  virtual size_t read(std::span<char> into, Duration timeout) = 0;
  virtual void write(std::string_view bytes, Duration timeout) = 0;
};

/// A request for `stop` makes the call in progress fail, and every later one.
std::unique_ptr<Stream> connectTcp(const std::string& host, const std::string& port, Duration timeout,
                                   const std::stop_token& stop);

}  // namespace allot::http
