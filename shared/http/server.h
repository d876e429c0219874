#pragma once

#include <memory>
#include <string>

#include "shared/http/message.h"

namespace allot::http {

constexpr size_t kLargestRequestBody = size_t{8} << 20;
constexpr size_t kLargestRequestHeader = size_t{16} << 10;

struct ListenAddress {
  std::string ip;
  uint16_t port = 0;  ///< 0 takes any free one.
  bool loopback = false;
};

/// "127.0.0.1:7740", "localhost:7740", "[::1]:7740", or ":7740" for every interface.
ListenAddress parseListenAddress(std::string_view text);
bool isLoopback(std::string_view host);

/// Serves on threads of its own from construction to destruction.
class Server {
 public:
  struct Options {
    ListenAddress address;
    size_t workers = 1;  ///< So many calls of `handler` run at once.
    Handler handler;
    /// Sees a request before its body is read, and throws to refuse it.
    std::function<void(const Request&)> guard;
    std::string certificate, key;  ///< PEM text. With them it serves HTTPS.
  };

  /// Throws where the address can't be bound.
  explicit Server(Options options);
  ~Server();
  std::string url() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace allot::http
