#include "shared/http/proxy.h"

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <boost/url/parse.hpp>

#include "shared/base/error.h"

namespace allot::http {
namespace {

using IpAddress = boost::asio::ip::address;

/// An IPv4 address that is written as IPv6 counts as IPv4.
std::optional<IpAddress> parseIp(std::string_view text) {
  boost::system::error_code code;
  IpAddress address = boost::asio::ip::make_address(std::string(text), code);
  if (code) return std::nullopt;
  if (address.is_v4() || !address.to_v6().is_v4_mapped()) return address;
  return boost::asio::ip::make_address_v4(boost::asio::ip::v4_mapped, address.to_v6());
}

template <class Bytes>
bool sharePrefix(const Bytes& a, const Bytes& b, int64_t bits) {
  if (bits < 0 || std::cmp_greater(bits, 8 * a.size())) return false;
  for (size_t bit = 0; std::cmp_less(bit, bits); ++bit) {
    if (((a[bit / 8] ^ b[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

bool isInCidr(const IpAddress& address, std::string_view cidr) {
  const size_t slash = cidr.find('/');
  const auto network = parseIp(cidr.substr(0, slash));
  const auto bits = parseInteger(cidr.substr(slash + 1));
  if (!network || !bits || network->is_v4() != address.is_v4()) return false;
  if (address.is_v4()) return sharePrefix(address.to_v4().to_bytes(), network->to_v4().to_bytes(), *bits);
  return sharePrefix(address.to_v6().to_bytes(), network->to_v6().to_bytes(), *bits);
}

/// `entry` is "*", a CIDR, or an address or a domain with an optional port.
bool matchesNoProxyEntry(const Origin& server, std::string_view entry) {
  if (entry == "*") return true;
  const auto address = parseIp(server.host);
  if (contains(entry, "/")) return address && isInCidr(*address, entry);

  const bool isBracketed = entry.starts_with('[') && contains(entry, "]:");
  if (isBracketed || std::ranges::count(entry, ':') == 1) {
    const size_t colon = entry.rfind(':');
    const std::string_view port = entry.substr(colon + 1);
    if (!port.empty() && port != server.port) return false;
    entry = isBracketed ? entry.substr(1, colon - 2) : entry.substr(0, colon);
  }
  if (entry.empty()) return false;
  if (address) return address == parseIp(entry);

  const std::string host = lowercase(server.host);
  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return host.ends_with(entry);
  return host == entry || host.ends_with(fmt::format(".{}", entry));
}

std::string environmentInEitherCase(const char* name) {
  const std::string value = environment(name);
  return value.empty() ? environment(lowercase(name).c_str()) : value;
}

/// Go ends the user and the password at the last "@", so people leave one in them unescaped.
std::string withUserEscaped(std::string url) {
  for (size_t at = 0; (at = url.find('@')) != url.rfind('@');) url.replace(at, 1, "%40");
  return url;
}

}  // namespace

std::string Proxy::url() const {
  if (scheme == Scheme::Socks5) return "socks5://" + Origin{.host = host, .port = port}.authority();
  return Origin{.tls = scheme == Scheme::Https, .host = host, .port = port}.url();
}

Proxy parseProxy(std::string_view url) {
  struct Kind {
    Proxy::Scheme scheme;
    const char* defaultPort;
  };
  static const ByName<Kind> kKinds{{"http", {Proxy::Scheme::Http, "80"}},
                                   {"https", {Proxy::Scheme::Https, "443"}},
                                   {"socks5", {Proxy::Scheme::Socks5, "1080"}},
                                   {"socks5h", {Proxy::Scheme::Socks5, "1080"}}};
  const std::string whole = withUserEscaped(fmt::format("{}{}", contains(url, "://") ? "" : "http://", trim(url)));
  const auto parsed = boost::urls::parse_uri(whole);
  const int64_t port = parsed && !parsed->port().empty() ? parseInteger(parsed->port()).value_or(0) : 1;
  if (!parsed || parsed->encoded_host().empty() || port < 1 || port > UINT16_MAX)
    refuse("is not a proxy's URL: write it like http://USER:PASSWORD@proxy.example.com:3128");
  const Kind* kind = lookup(kKinds, lowercase(parsed->scheme()));
  if (kind == nullptr) refuse("a proxy's scheme must be http, https or socks5");
  return {.scheme = kind->scheme,
          .host = parsed->host_address(),
          .port = parsed->port().empty() ? kind->defaultPort : std::string(parsed->port()),
          .user = parsed->user(),
          .password = parsed->password()};
}

bool bypassesProxy(const Origin& server, std::string_view noProxy) {
  const auto address = parseIp(server.host);
  if (address ? address->is_loopback() : server.host == "localhost") return true;
  return std::ranges::any_of(
      split(noProxy, ','), [&](std::string_view entry) { return matchesNoProxyEntry(server, lowercase(trim(entry))); });
}

std::optional<Proxy> proxyFromEnvironment(const Origin& server) {
  const char* variable = server.tls ? "HTTPS_PROXY" : "HTTP_PROXY";
  const std::string url = environmentInEitherCase(variable);
  if (url.empty() || bypassesProxy(server, environmentInEitherCase("NO_PROXY"))) return std::nullopt;
  return within(variable, [&] { return parseProxy(url); });
}

}  // namespace allot::http
