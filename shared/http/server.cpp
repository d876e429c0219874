#include "shared/http/server.h"

#include "shared/http/session.h"
//
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <thread>

#include "shared/http/url.h"

namespace allot::http {
namespace {

namespace asio = boost::asio;
using asio::use_awaitable;
using Tcp = asio::ip::tcp;
using Code = boost::system::error_code;
using Clock = Transport::Clock;

/// Up to this many connections beyond the limit get a response that says why they are refused. Any more are just
/// closed.
constexpr size_t kMaxRefused = 128;
constexpr Duration kSweepEvery = 1s;
constexpr Duration kStuckAfter = 30s;

/// With `alsoIpv6`, one socket takes both families, unless the kernel has no IPv6.
void listenOn(const ListenAddress& address, Tcp::acceptor& acceptor) {
  Tcp::endpoint endpoint(asio::ip::make_address(address.ip), address.port);
  if (address.alsoIpv6) {
    Code lacksIpv6;
    acceptor.open(Tcp::v6(), lacksIpv6);
    if (!lacksIpv6) {
      acceptor.set_option(asio::ip::v6_only(false));
      endpoint.address(asio::ip::address_v6::any());
    }
  }
  if (!acceptor.is_open()) acceptor.open(endpoint.protocol());
  acceptor.set_option(Tcp::acceptor::reuse_address(true));
  acceptor.bind(endpoint);
  acceptor.listen();
}

Task<> serve(std::unique_ptr<Session> session) { co_await session->run(); }

}  // namespace

class Server::Listener {
 public:
  explicit Listener(Options options) : server_(std::move(options)) {
    const ListenAddress& address = server_.options.address;
    try {
      listenOn(address, acceptor_);
    } catch (const boost::system::system_error& error) {
      refuse("can't listen on {} port {}: {}", address.ip, address.port, error.code().message());
    }
    url_ = Origin{server_.certificate.has_value(), address.ip, std::to_string(acceptor_.local_endpoint().port())}.url();
    asio::co_spawn(io_, accept(), asio::detached);
    asio::co_spawn(io_, enforceDeadlines(), asio::detached);
    thread_ = std::thread([this] { io_.run(); });
  }

  ~Listener() {
    asio::post(io_, [this] {
      server_.draining = true;
      Code ignored;
      acceptor_.close(ignored);
      tick_.cancel();
    });
    thread_.join();
    server_.defaultPool.close();
    if (server_.bulkPool) server_.bulkPool->close();
    if (server_.admissionThreads) server_.admissionThreads->join();
  }

  const std::string& url() const { return url_; }
  bool responsive() const { return Clock::now() - lastProgress_.load() < kStuckAfter; }

 private:
  Task<> accept() {
    asio::steady_timer pause(io_);
    while (!server_.draining) {
      Code code;
      Tcp::socket socket = co_await acceptor_.async_accept(asio::redirect_error(use_awaitable, code));
      if (code) {  // Out of descriptors, most likely: trying again at once would spin.
        pause.expires_after(100ms);
        co_await pause.async_wait(use_awaitable);
      } else if (server_.sessions.size() < server_.options.maxConnections + kMaxRefused) {
        asio::co_spawn(io_, serve(std::make_unique<Session>(std::move(socket), server_)), asio::detached);
      }
    }
  }

  /// Enforces every connection's deadline, and ends the network thread once the server has drained.
  Task<> enforceDeadlines() {
    for (auto lastServed = Clock::now();;) {
      const auto present = Clock::now();
      if (!server_.draining) lastServed = present;
      if (server_.draining && (server_.sessions.empty() || present - lastServed > kDrainTimeout + kSweepEvery)) break;
      for (Session* session : server_.sessions) session->cancelIfExpired(present);
      asio::post(server_.defaultPool.threads(), [this] { lastProgress_ = Clock::now(); });
      Code ignored;
      tick_.expires_after(server_.draining ? 10ms : kSweepEvery);
      co_await tick_.async_wait(asio::redirect_error(use_awaitable, ignored));
    }
    io_.stop();
  }

  std::atomic<Clock::time_point> lastProgress_ = Clock::now();
  ServerState server_;  ///< Outlives `io_`, whose end destroys the sessions that are left.
  asio::io_context io_{1};
  Tcp::acceptor acceptor_{io_};
  asio::steady_timer tick_{io_};
  std::string url_;
  std::thread thread_;
};

Server::Server(Options options) : listener_(std::make_unique<Listener>(std::move(options))) {}
Server::~Server() = default;
std::string Server::url() const { return listener_->url(); }
bool Server::responsive() const { return listener_->responsive(); }

bool isLoopback(std::string_view host) {
  Code code;
  const auto address = asio::ip::make_address(std::string(host), code);
  return code ? host == "localhost" : address.is_loopback();
}

ListenAddress parseListenAddress(std::string_view text) {
  const size_t colon = text.rfind(':');
  const auto port = colon == std::string_view::npos ? std::nullopt : parseInteger(text.substr(colon + 1));
  std::string ip(text.substr(0, colon));
  if (ip.starts_with('[') && ip.ends_with(']')) ip = ip.substr(1, ip.size() - 2);
  if (ip.empty()) ip = "0.0.0.0";
  if (ip == "localhost") ip = "127.0.0.1";
  Code code;
  asio::ip::make_address(ip, code);
  if (code || !port || *port < 0 || *port > 65535) {
    refuse("{} is not an address to listen on: write IP:PORT, like 127.0.0.1:7740", quote(text));
  }
  return {ip, static_cast<uint16_t>(*port), isLoopback(ip), colon == 0};
}

}  // namespace allot::http
