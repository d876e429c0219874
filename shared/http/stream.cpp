#include "shared/http/stream.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <functional>

#include "shared/base/cancellation.h"

namespace allot::http {
namespace {

class TcpStream final : public Stream {
 public:
  explicit TcpStream(std::stop_token stop) : stop_(std::move(stop)) {}

  void connect(const std::string& host, const std::string& port, Duration timeout) {
    Code code;
    const auto addresses = Tcp::resolver(io_).resolve(host, port, Tcp::resolver::numeric_service, code);
    check(code);
    code = boost::asio::error::host_not_found;
    for (const auto& address : addresses) {
      close();
      code = await(timeout, [&](Done done) { socket_.async_connect(address, done); }).code;
      if (!code) break;
    }
    check(code);
    socket_.set_option(Tcp::no_delay(true), code);
    // A quiet watch whose server lost power would otherwise look alive until its own timeout.
    socket_.set_option(Tcp::socket::keep_alive(true), code);
    const int idleSeconds = 15;
    const int probes = 3;
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_KEEPIDLE, &idleSeconds, sizeof idleSeconds);
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_KEEPINTVL, &idleSeconds, sizeof idleSeconds);
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_KEEPCNT, &probes, sizeof probes);
  }

  size_t read(std::span<char> into, Duration timeout) override {
    const auto space = boost::asio::buffer(into.data(), into.size());
    const Outcome outcome = await(timeout, [&](Done done) { socket_.async_read_some(space, done); });
    if (outcome.code != boost::asio::error::eof) check(outcome.code);
    return outcome.size;
  }

  void write(std::string_view bytes, Duration timeout) override {
    const auto content = boost::asio::buffer(bytes.data(), bytes.size());
    check(await(timeout, [&](Done done) { boost::asio::async_write(socket_, content, done); }).code);
  }

 private:
  using Tcp = boost::asio::ip::tcp;
  using Code = boost::system::error_code;
  struct Outcome {
    Code code;
    size_t size = 0;
  };
  struct Done {
    Outcome* outcome;
    void operator()(Code code, size_t size = 0) const { *outcome = {code, size}; }
  };

  /// Calls `start` to begin an asynchronous operation, and blocks until it ends or `timeout` has passed.
  Outcome await(Duration timeout, const std::function<void(Done)>& start) {
    throwIfCancelled();
    if (stop_.stop_requested()) return {boost::asio::error::operation_aborted};
    const auto interrupt = [this] { boost::asio::post(io_, [this] { close(); }); };
    const std::stop_callback onStop(stop_, interrupt);
    const std::stop_callback onCancel(currentCancellation(), interrupt);
    Outcome outcome;
    start(Done{&outcome});
    io_.restart();
    io_.run_for(timeout);
    if (io_.stopped()) return outcome;
    close();
    io_.run();
    return {boost::asio::error::timed_out};
  }

  static void check(const Code& code) {
    if (!code) return;
    throwIfCancelled();
    throw StreamError(code.message(), code == boost::asio::error::timed_out);
  }

  void close() {
    Code ignored;
    socket_.close(ignored);
  }

  std::stop_token stop_;
  boost::asio::io_context io_{1};
  Tcp::socket socket_{io_};
};

}  // namespace

std::unique_ptr<Stream> connectTcp(const std::string& host, const std::string& port, Duration timeout,
                                   const std::stop_token& stop) {
  auto stream = std::make_unique<TcpStream>(stop);
  stream->connect(host, port, timeout);
  return stream;
}

}  // namespace allot::http
