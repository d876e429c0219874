#include "shared/http/proxy_tunnel.h"

#include <array>
#include <boost/asio/ip/address.hpp>
#include <boost/beast/core/detail/base64.hpp>

#include "shared/base/error.h"

namespace allot::http {
namespace {

/// It reads no further, because what follows the proxy's answer belongs to the tunnel.
std::string readExactly(Stream& stream, size_t size, Duration timeout) {
  std::string bytes(size, '\0');
  for (std::span<char> rest(bytes); !rest.empty();) {
    const size_t got = stream.read(rest, timeout);
    if (got == 0) throw StreamError("it closed the connection");
    rest = rest.subspan(got);
  }
  return bytes;
}

void openHttpTunnel(Stream& stream, const Proxy& proxy, const Origin& server, Duration timeout) {
  constexpr size_t kMaxHead = size_t{64} << 10;
  std::string request = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\nUser-Agent: allot\r\n", server.authority());
  if (!proxy.user.empty())
    request += fmt::format("Proxy-Authorization: {}\r\n", basicAuthorization(proxy.user, proxy.password));
  stream.write(request + "\r\n", timeout);

  std::string head = readExactly(stream, 5, timeout);
  if (head != "HTTP/") throw StreamError("it doesn't speak HTTP");
  while (!head.ends_with("\n\r\n") && !head.ends_with("\n\n")) {
    if (head.size() > kMaxHead) throw StreamError("its answer has no end");
    head += readExactly(stream, 1, timeout);
  }
  const std::string_view status = trim(between(head, " ", "\n").value_or(""));
  if (!status.starts_with('2')) throw StreamError(fmt::format("it answered {}", quote(status)));
}

/// The client's side of RFC 1928, and of RFC 1929 for a password.
class Socks5Handshake {
 public:
  Socks5Handshake(Stream& stream, Duration timeout) : stream_(stream), timeout_(timeout) {}

  void signIn(const Proxy& proxy) {
    const std::string methods = proxy.user.empty() ? std::string{kNoPassword} : std::string{kNoPassword, kPassword};
    stream_.write(kVersion + withLength(methods), timeout_);
    const std::string choice = read(2);
    if (choice[0] != kVersion) throw StreamError("it doesn't speak SOCKS5");
    if (choice[1] == kNoPassword) return;
    if (proxy.user.empty()) throw StreamError("it wants a user and a password");
    if (choice[1] != kPassword) throw StreamError("it takes no password");
    stream_.write(kPasswordVersion + withLength(proxy.user) + withLength(proxy.password), timeout_);
    if (read(2)[1] != 0) throw StreamError("it refused the user and the password");
  }

  void connect(const Origin& server) {
    const int64_t port = parseInteger(server.port).value_or(0);
    const std::string portBytes{static_cast<char>(port >> 8), static_cast<char>(port & 0xff)};
    stream_.write(std::string{kVersion, kConnect, 0} + addressOf(server.host) + portBytes, timeout_);
    const std::string reply = read(4);
    if (reply[1] != 0) throw StreamError(fmt::format("it answered {}", quote(describe(reply[1]))));
    // The rest is the address and the port that the proxy connected from.
    size_t addressSize = reply[3] == kIpv4 ? 4 : 16;
    if (reply[3] == kDomain) addressSize = static_cast<unsigned char>(read(1)[0]);
    read(addressSize + portBytes.size());
  }

 private:
  static constexpr char kVersion = 5, kPasswordVersion = 1;
  static constexpr char kNoPassword = 0, kPassword = 2;
  static constexpr char kConnect = 1;
  static constexpr char kIpv4 = 1, kDomain = 3, kIpv6 = 4;

  std::string read(size_t size) { return readExactly(stream_, size, timeout_); }

  static std::string withLength(const std::string& text) {
    if (text.size() > 255) throw StreamError("SOCKS5 takes no name or password of more than 255 bytes");
    return static_cast<char>(text.size()) + text;
  }

  static std::string addressOf(const std::string& host) {
    const auto text = [](const auto& bytes) { return std::string(bytes.begin(), bytes.end()); };
    boost::system::error_code code;
    const auto address = boost::asio::ip::make_address(host, code);
    if (code) return kDomain + withLength(host);
    return address.is_v4() ? kIpv4 + text(address.to_v4().to_bytes()) : kIpv6 + text(address.to_v6().to_bytes());
  }

  static std::string_view describe(char reply) {
    constexpr std::array kReplies{"succeeded",           "general failure",       "not allowed by its rules",
                                  "network unreachable", "host unreachable",      "connection refused",
                                  "TTL expired",         "command not supported", "address type not supported"};
    const auto index = static_cast<unsigned char>(reply);
    return index < kReplies.size() ? kReplies[index] : "unknown failure";
  }

  Stream& stream_;
  Duration timeout_;
};

}  // namespace

void openTunnel(Stream& stream, const Proxy& proxy, const Origin& server, Duration timeout) {
  if (proxy.scheme != Proxy::Scheme::Socks5) return openHttpTunnel(stream, proxy, server, timeout);
  Socks5Handshake handshake(stream, timeout);
  handshake.signIn(proxy);
  handshake.connect(server);
}

std::string basicAuthorization(std::string_view user, std::string_view password) {
  namespace base64 = boost::beast::detail::base64;
  const std::string pair = fmt::format("{}:{}", user, password);
  std::string encoded(base64::encoded_size(pair.size()), '\0');
  base64::encode(encoded.data(), pair.data(), pair.size());
  return "Basic " + encoded;
}

}  // namespace allot::http
