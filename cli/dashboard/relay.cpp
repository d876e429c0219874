#include "cli/dashboard/relay.h"

#include <mutex>
#include <thread>

#include "cli/dashboard/front.h"
#include "shared/base/cancellation.h"

namespace allot::cli {
namespace {

constexpr std::string_view kKillStream = "/api/v1/ooms/stream";

/// Reads an event stream on a thread of its own, because the server only polls.
class RelayedStream {
 public:
  RelayedStream(std::unique_ptr<Aggregator> aggregator, const http::Request& request)
      : aggregator_(std::move(aggregator)),
        reader_([this, request](const std::stop_token& stop) { read(request, stop); }) {}

  /// As http::Response::stream.
  std::string take() {
    const std::lock_guard lock(mutex_);
    if (ended_ && lines_.empty()) fail(Fault::Unreachable, "the aggregator's stream has ended");
    return std::exchange(lines_, {});
  }

 private:
  void read(const http::Request& request, const std::stop_token& stop) {
    const auto keep = [this](std::string_view line) {
      const std::lock_guard lock(mutex_);
      lines_.append(line).push_back('\n');
      return true;
    };
    try {
      const CancellationScope scope(stop);
      aggregator_->exchange(request, [&](http::Client& client, const http::Request& ready) {
        return client.stream(ready, http::kClientTimeout, keep);
      });
    } catch (const std::exception&) {
      // The page opens another, and its other requests tell it what is wrong.
    }
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }

  std::mutex mutex_;
  std::string lines_;
  bool ended_ = false;
  const std::unique_ptr<Aggregator> aggregator_;
  std::jthread reader_;
};

class Relay {
 public:
  explicit Relay(std::unique_ptr<Aggregator> connected) : pattern_(connected->another()) {
    idle_.push_back(std::move(connected));
  }

  http::Response handle(const http::Request& request) {
    // None of the browser's headers but this one goes on, so neither does the secret.
    http::Request passed{.method = request.method, .target = request.target, .body = request.body};
    if (const std::string* type = lookup(request.headers, "content-type")) passed.headers["content-type"] = *type;
    if (http::parseTarget(request.target).path == kKillStream) return openStream(passed);
    if (pattern_->gainsFromGzip()) passed.headers["accept-encoding"] = "gzip";

    std::unique_ptr<Aggregator> connection = takeConnection();
    http::Response response = connection->send(passed, http::kRequestTimeout);
    putBack(std::move(connection));
    if (response.status == 401)
      throw Error(Fault::Unauthorized, http::errorOf(response).what(), {.reason = std::string(kSignedOut)});
    // Whatever the answer is, the browser must not take it for a page of this origin.
    return http::jsonResponse(std::move(response.body), response.status);
  }

 private:
  http::Response openStream(const http::Request& request) {
    const auto stream = std::make_shared<RelayedStream>(takeConnection(), request);
    return {.headers = {{"content-type", "text/event-stream"}}, .stream = [stream] { return stream->take(); }};
  }

  std::unique_ptr<Aggregator> takeConnection() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return pattern_->another();
    std::unique_ptr<Aggregator> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  void putBack(std::unique_ptr<Aggregator> connection) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(connection));
  }

  const std::unique_ptr<const Aggregator> pattern_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Aggregator>> idle_;
};

}  // namespace

http::Handler relayTo(std::unique_ptr<Aggregator> aggregator) {
  return std::bind_front(&Relay::handle, std::make_shared<Relay>(std::move(aggregator)));
}

}  // namespace allot::cli
