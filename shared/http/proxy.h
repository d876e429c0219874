#pragma once

#include <optional>

#include "shared/http/url.h"

namespace allot::http {

struct Proxy {
  enum class Scheme { Http, Https, Socks5 };
  Scheme scheme = Scheme::Http;
  std::string host;  ///< An IPv6 address has no brackets.
  std::string port;
  std::string user;
  std::string password;

  /// Without the user and the password.
  std::string url() const;
};

/// Without a scheme, http. Its errors don't show the URL, which may hold a password.
Proxy parseProxy(std::string_view url);

/// Whether `server` is on loopback, or matches an entry of `noProxy`, by the rules of Go and so of kubectl.
bool bypassesProxy(const Origin& server, std::string_view noProxy);

/// The proxy for `server` that HTTPS_PROXY or HTTP_PROXY names, unless NO_PROXY exempts it. Each variable may also be
/// in lowercase.
std::optional<Proxy> proxyFromEnvironment(const Origin& server);

}  // namespace allot::http
